"""One subcommand of `hoi` a file."""
