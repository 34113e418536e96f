"""The default classifier: a logistic model, and how it is applied."""
