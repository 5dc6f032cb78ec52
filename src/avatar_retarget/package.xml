<?xml version="1.0"?>
<package format="3">
  <name>avatar_retarget</name>
  <version>0.1.0</version>
  <description>Avatars, and the IK that puts a person's motion on them.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>pose_core</exec_depend>
  <exec_depend>pose_ros</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
