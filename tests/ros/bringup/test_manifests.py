"""Each package.xml declares what its package imports, as far as rosdep has a key for it."""

import re
import sys
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest

ROOT = Path(__file__).parents[3]
KEYS = {
    **{name: f"python3-{name}" for name in ("cryptography", "numpy", "platformdirs", "reportlab", "rich")},
    **{name: f"python3-{name}" for name in ("flatbuffers", "jinja2", "scipy", "typer", "yaml")},
    "cv2": "python3-opencv",
    "PIL": "python3-pil",
}
"""Those of ros/rosdistro's rosdep/python.yaml that are Ubuntu packages on both 24.04 and 26.04."""
LEFT_TO_PIP = {"ai_edge_litert", "av", "c3d", "mcap", "mujoco", "panda3d", "pupil_apriltags"}
LEFT_TO_PIP |= {"pythonosc", "rosbags", "sounddevice", "tomli_w", "zstandard"}
"""They have no key, or one that calls pip, which Ubuntu does not allow outside a venv."""
OPTIONAL = {"PySide6", "mediapipe", "onnxruntime", "hri_msgs", "control_msgs", "moveit_msgs"}
_USES = re.compile(
    r'^ *(?:from (\w+)[\w.]* import|import (\w+)[\w.]*(?: as \w+)?(?:$|  #))|"(\w+)/msg/', re.MULTILINE
)


def needed_keys(package):
    sources = (path.read_text(encoding="utf-8") for path in package.glob("*/**/*.py"))
    used = {"".join(groups) for source in sources for groups in _USES.findall(source)}
    ignored = {
        *sys.stdlib_module_names,
        *LEFT_TO_PIP,
        *OPTIONAL,
        parse(package / "package.xml").findtext("name"),
    }
    return {KEYS.get(name, name) for name in used - ignored}


@pytest.mark.parametrize(
    "package", [*sorted(ROOT.glob("src/*/")), ROOT / "launch"], ids=lambda path: path.name
)
def test_a_manifest_names_what_its_package_imports(package):
    declared = {each.text for each in parse(package / "package.xml").iter("exec_depend")}
    assert declared - {"ros2launch"} == needed_keys(package)
