<?xml version="1.0"?>
<package format="3">
  <name>hand_studio</name>
  <version>0.1.0</version>
  <description>The virtual hand: its window and its recorder.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>avatar_retarget</exec_depend>
  <exec_depend>avatar_viz</exec_depend>
  <exec_depend>pose_core</exec_depend>
  <exec_depend>pose_ros</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
