"""The built-in personas, installed as `gembawalk.personas`."""
