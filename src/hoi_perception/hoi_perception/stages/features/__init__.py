"""Turns bodies and objects into named feature vectors."""
