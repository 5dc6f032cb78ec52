<?xml version="1.0"?>
<package format="3">
  <name>robot_teleop</name>
  <version>0.1.0</version>
  <description>Teleoperation of URDF robots: maps, IK, limits and watchdogs.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>pose_core</exec_depend>
  <exec_depend>pose_ros</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
