"""From pictures to <person, verb, object>, one camera at a time."""
