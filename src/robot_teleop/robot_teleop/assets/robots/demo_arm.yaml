# A small arm of POSE's own, with a gripper whose second finger mimics the first.
urdf: demo_arm.urdf
tip: tool
gripper: {left_finger: [0.035, 0]}
home: {shoulder: 0.1, elbow: 1.65, wrist_bend: 1.0, left_finger: 0.035}
acceleration: 15
clearance: 0.01
workspace: {x: [0.1, 0.6], y: [-0.45, 0.45], z: [0.02, 0.65]}
