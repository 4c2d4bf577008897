"""What the subcommands do, callable from Python. Importing it loads no torch."""
