<?xml version="1.0"?>
<package format="3">
  <name>pose_bringup</name>
  <version>0.1.0</version>
  <description>POSE's launch files, and the graphs that they start.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>avatar_retarget</exec_depend>
  <exec_depend>avatar_viz</exec_depend>
  <exec_depend>avatar_world</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>pose_capture</exec_depend>
  <exec_depend>pose_core</exec_depend>
  <exec_depend>pose_estimation</exec_depend>
  <exec_depend>pose_ros</exec_depend>
  <exec_depend>robot_teleop</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
