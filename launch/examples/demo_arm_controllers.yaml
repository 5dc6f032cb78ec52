# The controllers of ros2_control.launch.py. None has a setting that is special to POSE.
controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    arm_trajectory:
      type: joint_trajectory_controller/JointTrajectoryController
    arm_servo:
      type: joint_trajectory_controller/JointTrajectoryController
    arm_position:
      type: forward_command_controller/ForwardCommandController
    gripper:
      type: parallel_gripper_action_controller/GripperActionController

arm_trajectory:
  ros__parameters:
    joints: [turn, shoulder, elbow, forearm_roll, wrist_bend, wrist_roll]
    command_interfaces: [position]
    state_interfaces: [position, velocity]

arm_servo:
  ros__parameters:
    joints: [turn, shoulder, elbow, forearm_roll, wrist_bend, wrist_roll]
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    allow_nonzero_velocity_at_trajectory_end: true  # MoveIt Servo's trajectories do not end at rest.

arm_position:
  ros__parameters:
    joints: [turn, shoulder, elbow, forearm_roll, wrist_bend, wrist_roll]
    interface_name: position

gripper:
  ros__parameters:
    joint: left_finger
    allow_stalling: true
