"""The entries of a site file that are not cameras."""
