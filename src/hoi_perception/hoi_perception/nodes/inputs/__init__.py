"""A camera driver's topics, made into frames."""
