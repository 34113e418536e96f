"""SigLIP, the default appearance network."""
