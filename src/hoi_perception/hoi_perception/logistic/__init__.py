"""The logistic classifier: its model, and how it is applied."""
