"""Times this product against hand-built pipelines."""
