"""The site file, the node plan and the `hoi` command."""
