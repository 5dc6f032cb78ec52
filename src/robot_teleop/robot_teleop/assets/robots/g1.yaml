# Unitree G1 with 29 joints. Its pelvis is taken as fixed: nothing here balances it.
body:
  hips: pelvis
  chest: torso_link
  left_arm: [left_shoulder_roll_link, left_elbow_link, left_wrist_yaw_link]
  right_arm: [right_shoulder_roll_link, right_elbow_link, right_wrist_yaw_link]
  left_leg: [left_hip_roll_link, left_knee_link, left_ankle_roll_link]
  right_leg: [right_hip_roll_link, right_knee_link, right_ankle_roll_link]
t_pose:
  left_shoulder_roll_joint: 1.571
  left_elbow_joint: 1.471
  right_shoulder_roll_joint: -1.571
  right_elbow_joint: 1.471
home:
  left_shoulder_roll_joint: 0.25
  left_elbow_joint: 1.1
  left_knee_joint: 0.1
  right_shoulder_roll_joint: -0.25
  right_elbow_joint: 1.1
  right_knee_joint: 0.1
acceleration: 80
tip_speed: 2.5
clearance: 0.01
workspace: {x: [-0.6, 0.8], y: [-0.8, 0.8], z: [-0.85, 0.9]}
radius:
  "*": 0.033
  "*_hip_*": 0.045
  "*_knee_*": 0.042
  "*_hand_*_?_link": 0.011
  pelvis*: 0.06
  torso_link: 0.06
  logo_link: 0.06
  head_link: 0.07
