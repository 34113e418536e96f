# Makes stock Nav2 (Jazzy) obey the robot node's masks. Nav2's launch files take one params_file,
# so copy these keys into yours. No map server or filter info server is needed for them.
# With `nav2_namespace: /robot1` in the site file, begin each topic here with /robot1.

global_costmap:
  global_costmap:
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

local_costmap:
  local_costmap:
    ros__parameters:
      filters: [keepout_filter]
      keepout_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        enabled: true
        filter_info_topic: /keepout_costmap_filter_info

controller_server:
  ros__parameters:
    speed_limit_topic: /speed_limit
