# A small Nav2, patient enough for a busy machine. The tests add config/nav2_overlay.yaml.
bt_navigator:
  ros__parameters:
    bt_loop_duration: 100
    default_server_timeout: 10000
    wait_for_service_timeout: 60000
    transform_tolerance: 2.0
    bond_heartbeat_period: 0.0
    error_code_names: [compute_path_error_code, follow_path_error_code]

controller_server:
  ros__parameters:
    controller_frequency: 10.0
    costmap_update_timeout: 5.0
    failure_tolerance: 2.0
    bond_heartbeat_period: 0.0
    progress_checker_plugins: [progress_checker]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      movement_time_allowance: 30.0
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.5
      rotate_to_heading_angular_vel: 0.8
      max_angular_accel: 10.0
      transform_tolerance: 2.0
      # Otherwise it also slows down for costs, and the tests could not tell why it did.
      use_cost_regulated_linear_velocity_scaling: false

planner_server:
  ros__parameters:
    expected_planner_frequency: 0.5
    bond_heartbeat_period: 0.0

behavior_server:
  ros__parameters:
    bond_heartbeat_period: 0.0

waypoint_follower:
  ros__parameters:
    loop_rate: 5
    bond_heartbeat_period: 0.0

map_server:
  ros__parameters:
    bond_heartbeat_period: 0.0

local_costmap:
  local_costmap:
    ros__parameters:
      update_frequency: 5.0
      global_frame: odom
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.05
      robot_radius: 0.22
      transform_tolerance: 2.0
      initial_transform_timeout: 180.0
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer: {plugin: "nav2_costmap_2d::ObstacleLayer"}
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer"}

global_costmap:
  global_costmap:
    ros__parameters:
      update_frequency: 1.0
      publish_frequency: 1.0
      always_send_full_costmap: true
      track_unknown_space: true
      robot_radius: 0.22
      transform_tolerance: 2.0
      initial_transform_timeout: 180.0
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer"}
      obstacle_layer: {plugin: "nav2_costmap_2d::ObstacleLayer"}
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        cost_scaling_factor: 3.0
        inflation_radius: 0.5

loopback_simulator:
  ros__parameters:
    base_frame_id: base_link
    scan_frame_id: base_link
    update_duration: 0.05
    scan_publish_dur: 5.0
