<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS with room for images: its own shared-memory segment holds half a megabyte, less than one
  640x480 frame. The sender's segment is the one that counts, so give this file to camera drivers
  too, through FASTRTPS_DEFAULT_PROFILES_FILE. ROS_AUTOMATIC_DISCOVERY_RANGE applies as usual.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="hoi" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
