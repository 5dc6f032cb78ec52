<?xml version="1.0"?>
<package format="3">
  <name>lagging_hardware</name>
  <version>0.1.0</version>
  <description>Mock hardware for ros2_control that lags behind its commands.</description>
  <maintainer email="maintainers@example.com">POSE maintainers</maintainer>
  <license>Apache-2.0</license>
  <export><build_type>ament_cmake</build_type></export>
</package>
