<?xml version="1.0"?>
<package format="3">
  <name>avatar_world</name>
  <version>0.1.0</version>
  <description>The world: physics, body controls, a companion, a fitness game and a shared room.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>avatar_retarget</exec_depend>
  <exec_depend>avatar_viz</exec_depend>
  <exec_depend>pose_core</exec_depend>
  <exec_depend>pose_ros</exec_depend>
  <exec_depend>robot_teleop</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>python3-cryptography</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
