"""One camera's stages, in order: detection, appearance, tracking, features, classification."""
