<?xml version="1.0"?>
<package format="3">
  <name>pose_core</name>
  <version>0.1.0</version>
  <description>Data types, cameras, skeletons and the IK solver that all of POSE shares.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-platformdirs</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
