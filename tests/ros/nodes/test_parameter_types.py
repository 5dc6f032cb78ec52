"""Parameters of a wrong type, and a switch that is left unset, under real rclpy."""

import json

CODE = """
import array, json, rclpy
from rclpy.parameter import Parameter
from avatar_viz.settings import ViewerSettings
from pose_core.errors import PoseError
from pose_estimation.settings import FusionSettings
from pose_ros.nodes.parameters import LiveSettings, declare, typed

def outcome(kind, rule, name):
    node = rclpy.create_node("a", cli_args=["--ros-args", "-p", rule], start_parameter_services=False)
    try:
        declare(node, kind)
        return node.get_parameter(name).value
    except PoseError as error:
        return str(error)
    finally:
        node.destroy_node()

rclpy.init()
rules = "height:=true", "height:='1.8'", "mirror:=[0,2]"
found = [outcome(FusionSettings, rule, rule.split(":")[0]) for rule in rules]
rules = "resolution:=360", "show_cameras:=false"
found += [outcome(ViewerSettings, rule, "show_cameras") for rule in rules]
node = rclpy.create_node("b")
live = LiveSettings(node, FusionSettings, lambda settings: settings)
numbers = Parameter("mirror", Parameter.Type.INTEGER_ARRAY, array.array("q", [1]))
changes = Parameter("height", value=float("nan")), numbers
found += [node.set_parameters([typed(node, change)])[0].successful for change in changes]
print(json.dumps([*found, live.value.height, live.value.mirror]))
"""


def test_a_parameter_gives_the_right_value_or_names_the_fault(ros):
    found = json.loads(ros.host.run([ros.python, "-c", CODE]).splitlines()[-1])
    assert found == ["height is True; give a number.", 1.8, ["0", "2"], None, False, False, True, 0, ["1"]]
