"""From annotated pictures to a checkpoint."""
