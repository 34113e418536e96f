"""One camera's stages: detection, tracking (pose), appearance, features, classification."""
