# Two cameras on one room:  hoi run --site two_cameras.yaml
# Paths count from this file. Only `source` is required.
cameras:
  desk:
    source: 0 # /dev/video0
    # With a calibration and a pose, people get positions. `hoi calibrate` writes the pose.
    # calibration: desk.yaml
    # pose: {xyz: [1.46, -1.91, 1.90], quaternion_xyzw: [0.706, 0.439, -0.176, -0.527]}
  door:
    source: rtsp://door-camera.local/stream1
    perception: {max_people: 8} # For this camera alone.

fusion:
  same_scene: true # Without poses, the main person of each camera is one and the same.

perception: # For every camera.
  keyframe_interval_s: 0.45
