"""The command line: one module per command. Modules import the library inside the command, so `--help` is fast."""
