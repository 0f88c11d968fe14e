"""The product's rules. Nothing here reads a file, runs a program or looks at a clock."""
