# Wonik Allegro Hand, right. It has no little finger.
hand:
  palm: wrist
  thumb: [link_13.0, link_15.0, link_15.0_tip]
  index: [link_1.0, link_2.0, link_3.0, link_3.0_tip]
  middle: [link_5.0, link_6.0, link_7.0, link_7.0_tip]
  ring: [link_9.0, link_10.0, link_11.0, link_11.0_tip]
home: {joint_12.0: 0.4, joint_13.0: 0.3}
speed: 0.25  # for a first try; a quick pinch needs about 0.9
acceleration: 20
clearance: 0.001
radius: 0.012
