"""The site, recordings and plan of `hoi demo`."""
