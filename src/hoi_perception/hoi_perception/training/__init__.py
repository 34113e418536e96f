"""Fits models: from labelled photos (`hoi train`) and from a recording (`hoi teach`)."""
