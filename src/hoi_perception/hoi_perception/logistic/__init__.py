"""The logistic classifier: its model, how it is fitted and how it is applied."""
