"""Offline work on the logistic classifier: labels, training, teaching and evaluation."""
