"""Merges all cameras into one set of people and one stream of episodes."""
