"""Reading the YAML that users write, and writing files whole."""
