"""Style sheets and themes, installed as `gembawalk.styles`."""
