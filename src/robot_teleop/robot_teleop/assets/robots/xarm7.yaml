# UFACTORY xArm7, on a table, with nothing on its flange.
tip: link_eef
home: {joint2: -0.45, joint4: 0.9, joint6: 1.35}  # the flange looks down
acceleration: 10
clearance: 0.02
workspace: {x: [0.1, 0.72], y: [-0.6, 0.6], z: [0.03, 0.9]}
radius: {"*": 0.055, link_base: 0.065, link4: 0.045, link5: 0.045, link6: 0.04, link7: 0.035}
