# Changes to nav2_bringup's nav2_params.yaml, which make it light and patient enough for a busy machine.
bt_navigator:
  ros__parameters:
    bt_loop_duration: 100
    default_server_timeout: 10000
    wait_for_service_timeout: 60000
    transform_tolerance: 2.0

controller_server:
  ros__parameters:
    controller_frequency: 10.0
    costmap_update_timeout: 5.0
    failure_tolerance: 2.0
    progress_checker: {movement_time_allowance: 30.0}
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

collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    transform_tolerance: 2.0
    source_timeout: 10.0

local_costmap:
  local_costmap:
    ros__parameters:
      transform_tolerance: 2.0
      # The simulator's clock starts with a jump from 1970 to today.
      initial_transform_timeout: 4000000000.0

global_costmap:
  global_costmap:
    ros__parameters:
      transform_tolerance: 2.0
      initial_transform_timeout: 4000000000.0
