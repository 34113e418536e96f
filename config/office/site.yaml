# An office with a robot: keep away from calls, slow down near desk work, and come to someone who
# has worked for an hour. This is not a safety system. See docs/robot.md.
#
#   ./hoi launch site site:=config/office/site.yaml rviz:=true
#
# The office is made up. For yours, replace the map, and let `hoi calibrate` write each pose.
cameras:
  desks:
    source: /desks/image_raw
    pose: {xyz: [0.3, 7.7, 2.5], quaternion_xyzw: [-0.372, 0.732, -0.509, 0.259]}
  kitchen:
    source: /kitchen/image_raw
    pose: {xyz: [11.7, 4.2, 2.5], quaternion_xyzw: [-0.435, -0.683, 0.495, 0.315]}

map: map.yaml

zones:
  Desks: [[0.5, 4.75], [7.5, 4.75], [7.5, 7.75], [0.5, 7.75]]
  Meeting room: [[8.5, 4.75], [12, 4.75], [12, 8], [8.5, 8]]
  Kitchen: [[8.25, 0], [12, 0], [12, 3], [8.25, 3]]
  Lounge: [[0, 0], [4, 0], [4, 3.25], [0, 3.25]]

robot:
  rules:
    - do: keep_away
      activity: calling
      for_s: 1
      radius_m: 1.5
    - do: slow_down
      activity: working
      zone: Desks
      speed_percent: 30
    - do: approach
      activity: working
      for_s: 3600
      pause_s: 120  # A sip of coffee does not start the hour again.
    - do: prefer_quiet
