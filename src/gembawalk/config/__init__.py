"""Where things are kept, and the TOML files that people edit."""
