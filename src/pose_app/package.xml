<?xml version="1.0"?>
<package format="3">
  <name>pose_app</name>
  <version>0.1.0</version>
  <description>POSE without ROS: the Python API and the pose command.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>avatar_retarget</exec_depend>
  <exec_depend>avatar_viz</exec_depend>
  <exec_depend>avatar_world</exec_depend>
  <exec_depend>hand_studio</exec_depend>
  <exec_depend>pose_capture</exec_depend>
  <exec_depend>pose_core</exec_depend>
  <exec_depend>pose_estimation</exec_depend>
  <exec_depend>pose_ros</exec_depend>
  <exec_depend>robot_teleop</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-typer</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
