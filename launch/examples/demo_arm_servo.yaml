# MoveIt Servo for ros2_control.launch.py.
servo_node:
  ros__parameters:
    moveit_servo:
      # POSE limits and smooths the motion. A Servo that does so again falls behind, and the robot holds.
      scale: {linear: 0.0, rotational: 0.0}
      use_smoothing: false
      # A hold comes this much later.
      max_expected_latency: 0.04

      move_group_name: arm
      publish_period: 0.01
      command_out_topic: arm_servo/joint_trajectory
      joint_limit_margins: [0.01]
      check_collisions: false  # Six joints have no posture to choose, so POSE's own clearance holds.
    robot_description_semantic: >
      <robot name="demo_arm"><group name="arm"><chain base_link="base" tip_link="tool"/></group></robot>
    robot_description_kinematics:
      arm:
        kinematics_solver: kdl_kinematics_plugin/KDLKinematicsPlugin
