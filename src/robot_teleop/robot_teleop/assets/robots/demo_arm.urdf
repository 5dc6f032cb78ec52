<?xml version="1.0"?>
<!-- Six joints and a gripper. With every joint at zero it points straight up. -->
<robot name="demo_arm">
  <link name="base">
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.06" length="0.06"/></geometry></visual>
    <collision><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.06" length="0.06"/></geometry></collision>
  </link>
  <link name="turret">
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.04" length="0.08"/></geometry></visual>
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.04" length="0.08"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <visual><origin xyz="0 0 0.13"/><geometry><cylinder radius="0.028" length="0.26"/></geometry></visual>
    <collision><origin xyz="0 0 0.13"/><geometry><cylinder radius="0.028" length="0.26"/></geometry></collision>
  </link>
  <link name="elbow_housing">
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.026" length="0.08"/></geometry></visual>
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.026" length="0.08"/></geometry></collision>
  </link>
  <link name="forearm">
    <visual><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.022" length="0.16"/></geometry></visual>
    <collision><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.022" length="0.16"/></geometry></collision>
  </link>
  <link name="wrist">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.025"/></geometry></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.025"/></geometry></collision>
  </link>
  <link name="palm">
    <visual><origin xyz="0 0 0.015"/><geometry><box size="0.035 0.09 0.03"/></geometry></visual>
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.035 0.09 0.03"/></geometry></collision>
  </link>
  <link name="left_jaw">
    <visual><origin xyz="0 0 0.025"/><geometry><box size="0.02 0.008 0.05"/></geometry></visual>
    <collision><origin xyz="0 0 0.025"/><geometry><box size="0.02 0.008 0.05"/></geometry></collision>
  </link>
  <link name="right_jaw">
    <visual><origin xyz="0 0 0.025"/><geometry><box size="0.02 0.008 0.05"/></geometry></visual>
    <collision><origin xyz="0 0 0.025"/><geometry><box size="0.02 0.008 0.05"/></geometry></collision>
  </link>
  <link name="tool"/>

  <joint name="turn" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.06"/><axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="4" effort="20"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.08"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.9" velocity="4" effort="20"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="elbow_housing"/><origin xyz="0 0 0.26"/><axis xyz="0 1 0"/>
    <limit lower="0.05" upper="2.6" velocity="4" effort="20"/>
  </joint>
  <joint name="forearm_roll" type="revolute">
    <parent link="elbow_housing"/><child link="forearm"/><origin xyz="0 0 0.08"/><axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="6" effort="20"/>
  </joint>
  <joint name="wrist_bend" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0 0 0.17"/><axis xyz="0 1 0"/>
    <limit lower="-1.9" upper="1.9" velocity="6" effort="20"/>
  </joint>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist"/><child link="palm"/><origin xyz="0 0 0.045"/><axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="6" effort="20"/>
  </joint>
  <joint name="left_finger" type="prismatic">
    <parent link="palm"/><child link="left_jaw"/><origin xyz="0 0.004 0.03"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.035" velocity="0.4" effort="20"/>
  </joint>
  <joint name="right_finger" type="prismatic">
    <parent link="palm"/><child link="right_jaw"/><origin xyz="0 -0.004 0.03"/><axis xyz="0 1 0"/>
    <limit lower="-0.035" upper="0" velocity="0.4" effort="20"/>
    <mimic joint="left_finger" multiplier="-1"/>
  </joint>
  <joint name="tool_mount" type="fixed">
    <parent link="palm"/><child link="tool"/><origin xyz="0 0 0.07"/>
  </joint>
</robot>
