"""RealSense cameras and recordings, through their SDK."""
