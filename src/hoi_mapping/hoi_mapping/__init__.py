"""From what each camera sees to one space: identities, episodes, the map and the robot."""
