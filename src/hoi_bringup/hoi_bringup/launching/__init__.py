"""From a site and launch arguments to a plan of processes, and running that plan."""
