"""A URDF as a MuJoCo model whose links have collision shapes: their own, or capsules in place of meshes."""

import logging
import warnings
from copy import deepcopy
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.io.suggestions import find
from pose_ros.workspace import installed
from robot_teleop.description.maps import RobotMap
from robot_teleop.description.urdf import Urdf

PREFIX = "link:"
"""Before each link's name in the model, since MuJoCo would take a link named `world` for its own."""
THICKNESS, FINGER_THICKNESS = 0.05, 0.035
"""A capsule's radius where the map gives none, as a share of the length of the robot or of its hand.

The second is a little less than a person's finger has, so that capsules of neighbouring fingers can pass.
"""

log = logging.getLogger(__name__)


def robot_spec(urdf: Urdf, robot_map: RobotMap) -> mujoco.MjSpec:
    """The map's radii are by link names or patterns such as `*_knee_*`, of which the last match counts."""
    radii = robot_map.radius
    for pattern in radii:
        if not set(pattern) & set("*?["):  # a pattern may be meant for another variant of the robot
            find(pattern, urdf.links, "link", "For radius, the URDF")
    spec = mujoco.MjSpec.from_string(_bare_tree(urdf))
    spec.compiler.boundmass = spec.compiler.boundinertia = 1.0  # MuJoCo wants masses; we use none
    spec.compiler.inertiafromgeom, spec.compiler.fusestatic = False, False
    usual = dict.fromkeys(urdf.links, THICKNESS * chain_length(spec.body(PREFIX + urdf.root)))
    for hand in (part.hand for part in robot_map.manipulators if part.hand):
        for name in chain.from_iterable(hand.values()):
            find(name, urdf.links, "link", "The URDF")
        ends = {part: spec.body(PREFIX + links[-1]) for part, links in hand.items()}
        for part, body in ends.items():
            if part != "palm" and body.joints and not body.bodies:
                _add_fingertip(body, urdf.links[hand[part][-1]])
        root = _common_ancestor(list(ends.values()))
        radius = FINGER_THICKNESS * chain_length(root)
        usual |= {body.name.removeprefix(PREFIX): radius for body in (root, *root.find_all("body"))}
    drawn = {name for name, link in urdf.links.items() if _has(link, "collision") or _has(link, "visual")}
    stand_ins = []
    for name, link in urdf.links.items():
        body = spec.body(PREFIX + name)
        meshes = [
            _add_mesh(spec, body, shape, urdf.folder) for shape in link.iterfind("collision/*/mesh/../..")
        ]
        if not all(meshes) or (not _has(link, "collision") and (name in drawn or not drawn)):
            radius = [usual[name], *(value for key, value in radii.items() if fnmatchcase(name, key))][-1]
            _add_capsules(body, radius, _vector(link.find("inertial/origin"), "xyz"), drawn)
            stand_ins.append(name)
    if stand_ins:
        log.info("Capsules stand in for the missing meshes of %d links.", len(stand_ins))
    return spec


def _has(link: Element, tag: str) -> bool:
    return link.find(tag) is not None


def _vector(element: Element | None, name: str, default: str = "0 0 0") -> Floats:
    return np.array((default if element is None else element.get(name, default)).split(), float).reshape(3)


def _bare_tree(urdf: Urdf) -> str:
    """Only the joints and the plain collision shapes. A floating base is held still."""
    robot = Element("robot", name="robot")
    for name, link in urdf.links.items():
        bare = SubElement(robot, "link", name=PREFIX + name)
        for shape in link.iterfind("collision"):
            if shape.find("geometry/mesh") is None:
                SubElement(bare, "collision").extend(shape)
    for joint in urdf.connections:
        name = joint.get("name", "")
        kind = (
            "fixed" if name not in urdf.joints else "prismatic" if urdf.joints[name].slides else "continuous"
        )
        bare = SubElement(robot, "joint", name=name, type=kind)
        bare.extend(deepcopy(part) for part in joint if part.tag in ("origin", "parent", "child"))
        SubElement(bare, "axis", xyz=" ".join(map(str, _vector(joint.find("axis"), "xyz", "1 0 0"))))
        for end in bare.iterfind("*[@link]"):
            end.set("link", PREFIX + end.get("link", ""))
    return tostring(robot, encoding="unicode")


def chain_length(body: mujoco.MjsBody) -> float:
    """Metres along the longest chain of links that starts at this one."""
    return max((float(np.linalg.norm(child.pos)) + chain_length(child) for child in body.bodies), default=0.0)


def _common_ancestor(bodies: list[mujoco.MjsBody]) -> mujoco.MjsBody:
    root, names = bodies[0], {body.name for body in bodies}
    while not names <= {body.name for body in (root, *root.find_all("body"))}:
        root = root.parent
    return root


def _add_fingertip(body: mujoco.MjsBody, link: Element) -> None:
    """Where a URDF has no frame for it: twice as far as the last link's middle, or else straight on."""
    middles = [_vector(shape.find("origin"), "xyz") for shape in link.iterfind("collision")]
    middles.append(_vector(link.find("inertial/origin"), "xyz"))
    tips = [2 * middle for middle in middles if np.linalg.norm(middle) > 0.1 * np.linalg.norm(body.pos)]
    straight_on = quaternions.rotate(quaternions.inverse(np.roll(body.quat, -1)), body.pos)
    body.add_body(name=f"{body.name}'s tip", pos=np.mean(tips, 0) if tips else straight_on)


def _add_capsules(body: mujoco.MjsBody, radius: float, centre_of_mass: Floats, drawn: set[str]) -> None:
    """One to each child, or else a ball about the centre of mass."""
    ends, middle = [], np.mean([geom.pos for geom in body.geoms] or [np.zeros(3)], 0)
    for child in body.bodies:
        # A mere frame, such as a finger's tip, lies on the link's surface, beyond what shapes it has.
        is_frame = not (child.bodies or child.joints or child.name.removeprefix(PREFIX) in drawn)
        start = middle * is_frame
        length = float(np.linalg.norm(child.pos - start))
        if (inner := length - radius * is_frame) > 1e-4:
            ends.append([*start, *(start + (child.pos - start) * inner / length)])
    for end in ends:
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[radius, 0, 0], fromto=end)
    if not ends:
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_SPHERE, size=[radius, 0, 0], pos=centre_of_mass)


def _add_mesh(spec: mujoco.MjSpec, body: mujoco.MjsBody, shape: Element, folder: Path | None) -> bool:
    """False if it is not there, or in a form that MuJoCo cannot read. Its convex hull is what collides."""
    mesh, origin = shape.findall("*/mesh")[0], shape.find("origin")
    path = _find_mesh(mesh.get("filename", ""), folder)
    if path is None or path.suffix.lower() not in (".stl", ".obj"):
        return False
    name, turn = f"mesh{len(spec.meshes)}", np.zeros(4)
    mujoco.mju_euler2Quat(turn, _vector(origin, "rpy"), "XYZ")
    trial = mujoco.MjSpec()
    for owner, parent in ((trial, trial.worldbody), (spec, body)):
        owner.add_mesh(name=name, file=str(path), scale=_vector(mesh, "scale", "1 1 1"), maxhullvert=64)
        parent.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, pos=_vector(origin, "xyz"), quat=turn)
        try:
            if owner is trial:
                with warnings.catch_warnings(action="ignore"):  # about textures, which we do not use
                    trial.compile()
        except ValueError:
            return False
    return True


def _find_mesh(address: str, folder: Path | None) -> Path | None:
    """A `package://` is looked for above the URDF, and in the sourced ROS workspaces."""
    near = [folder, *folder.parents] if folder else []
    if address.startswith("package://"):
        package, _, inside = address.removeprefix("package://").partition("/")
        candidates = [place / package / inside for place in (*near, *installed("share"))]
    else:
        candidates = [(folder or Path()) / address.removeprefix("file://")]
    return next((path.absolute() for path in candidates if path.is_file()), None)
