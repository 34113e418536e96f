"""`hoi run`: a site without ROS."""
