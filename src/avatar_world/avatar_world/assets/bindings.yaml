# What each movement does. Name one movement or a list. `punch` is either side, and `punch_left` one.

forward: [jog, pump]
backward: []
left: lean_left
right: lean_right

# In the order of Joy's buttons.
buttons:
  jump: [jump, press]
  crouch: [squat, flap]
  punch: punch
  choose: raise_hand

# What cmd_vel is when an axis is pushed all the way, in metres and radians a second.
speed: 0.3
turn_speed: 0.8
