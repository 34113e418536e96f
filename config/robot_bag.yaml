# A robot's camera and a wall camera, recorded in one bag:  hoi run --site robot_bag.yaml
cameras:
  robot:
    source: patrol # The bag's folder. CameraInfo, depth, /tf and /tf_static are found in it.
    topic: /camera/color/image_raw
    frame: camera_color_optical_frame # Needed only if the images name a body frame.
  wall:
    source: patrol
    topic: /wall/image_raw/compressed
    pose: {xyz: [0.0, 0.0, 2.2], quaternion_xyzw: [-0.561, 0.561, -0.431, 0.431]}
