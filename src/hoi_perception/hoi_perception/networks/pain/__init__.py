"""Runs an exported PAIN model without torch. `hoi_perception.pain` trains one."""
