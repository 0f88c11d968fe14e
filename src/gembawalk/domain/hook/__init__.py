"""What an agent's shell command would do. Every command waits for this, so it imports little."""
