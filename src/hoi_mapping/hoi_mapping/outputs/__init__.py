"""What people and programs read: JSON Lines, tables, the report and rviz markers."""
