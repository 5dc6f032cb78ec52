"""POSE's own arm under ros2_control, on mock hardware. It takes robot.launch.py's arguments too."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from pose_ros.network.environment import Network
from robot_teleop.description.maps import read_map

HERE = Path(__file__).parent
JOINTS = "turn", "shoulder", "elbow", "forearm_roll", "wrist_bend", "wrist_roll", "left_finger"
JOINT = """
    <joint name="{name}">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">{home}</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0</param></state_interface>
    </joint>"""
HARDWARE = """
  <ros2_control name="demo_arm" type="system">
    <hardware><plugin>{plugin}</plugin></hardware>{joints}
  </ros2_control>
</robot>"""


def description(plugin):
    """The arm's URDF, with the tag that a real robot's has already."""
    arm = read_map("demo_arm")
    joints = "".join(JOINT.format(name=name, home=arm.home.get(name, 0)) for name in JOINTS)
    urdf = Path(arm.urdf).read_text(encoding="utf-8")
    return urdf.replace("</robot>", HARDWARE.format(plugin=plugin, joints=joints))


def start(context):
    kind, plugin = context.launch_configurations["controller"], context.launch_configurations["hardware"]
    on_loopback = {"additional_env": Network(context.environment).closed(), "output": "both"}
    urdf = {"robot_description": ParameterValue(description(plugin), value_type=str)}
    if kind == "servo":
        parameters = [urdf, HERE / "demo_arm_servo.yaml"]
        servo = [Node(package="moveit_servo", executable="servo_node", parameters=parameters, **on_loopback)]
        argument, name = "servo", "servo_node"
    else:
        servo, argument, name = [], f"{kind}_controller", f"arm_{kind}"
    return [
        *servo,
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[urdf],
            **on_loopback,
        ),
        Node(
            package="controller_manager",
            executable="ros2_control_node",
            parameters=[HERE / "demo_arm_controllers.yaml"],
            **on_loopback,
        ),
        Node(
            package="controller_manager",
            executable="spawner",
            arguments=["joint_state_broadcaster", f"arm_{kind}", "gripper"],
            **on_loopback,
        ),
        # This is all that POSE needs to know of the controllers.
        DeclareLaunchArgument(argument, default_value=name),
        DeclareLaunchArgument("gripper_controller", default_value="gripper"),
        IncludeLaunchDescription(str(HERE.parent / "launch/robot.launch.py")),
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "controller",
                default_value="trajectory",
                choices=["trajectory", "position", "servo"],
                description="The kind of the arm's controller.",
            ),
            DeclareLaunchArgument(
                "hardware",
                default_value="mock_components/GenericSystem",
                description="The hardware's plugin.",
            ),
            OpaqueFunction(function=start),
        ]
    )
