"""What rviz draws."""
