# Makes stock Nav2 (Jazzy) obey the robot node's masks. Nav2's launch files take one params_file,
# so copy these keys into yours. No map server or filter info server is needed for them.
# If Nav2 runs under /robot1, begin each topic here with /robot1.

global_costmap:
  global_costmap:
    ros__parameters:
      filters: [keepout_filter]
      keepout_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        enabled: true
        filter_info_topic: /keepout_costmap_filter_info

# The speed filter acts when its costmap updates: five times a second here, and once in the global.
local_costmap:
  local_costmap:
    ros__parameters:
      filters: [keepout_filter, speed_filter]
      keepout_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        enabled: true
        filter_info_topic: /keepout_costmap_filter_info
      speed_filter:
        plugin: nav2_costmap_2d::SpeedFilter
        enabled: true
        filter_info_topic: /speed_costmap_filter_info
        speed_limit_topic: /speed_limit

controller_server:
  ros__parameters:
    speed_limit_topic: /speed_limit

# After a new mask, the planner waits for the global costmap's next update.
planner_server:
  ros__parameters:
    costmap_update_timeout: 2.0
