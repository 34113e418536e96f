# Two RealSense cameras, one through its SDK and one through realsense2_camera's topics:
#   hoi launch site site:=realsense.yaml
# Each brings its own calibration.
cameras:
  wall:
    source: realsense # Or realsense:SERIAL, when several are plugged in.
    pose: {xyz: [0.0, 0.0, 1.8], quaternion_xyzw: [-0.561, 0.561, -0.431, 0.431]}
  robot:
    # Start the driver with align_depth.enable:=true. With no `pose`, TF places the camera.
    source: /camera/camera/color/image_raw
    depth: /camera/camera/aligned_depth_to_color/image_raw
