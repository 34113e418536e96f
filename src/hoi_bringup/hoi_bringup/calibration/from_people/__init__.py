"""Places cameras from the people who walk in their view, and from the room's straight lines."""
