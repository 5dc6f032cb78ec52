"""The layout as Bullet's rigid bodies."""

import numpy as np
from panda3d import bullet
from panda3d import core as p3d

from avatar_world import layout
from avatar_world.layout import GOAL_DEPTH, GOAL_HEIGHT, GOAL_LINE, GOAL_WIDTH, POST, Kind
from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.model.skeleton import Vector

GRAVITY = 9.81
NET = 0.1
"""Metres: half the thickness of the net, so that no shot gets through it."""


class Body:
    """One prop."""

    def __init__(self, kind: Kind, home: Floats) -> None:
        self.kind = kind
        self.node = node = bullet.BulletRigidBodyNode()
        node.add_shape(_shape(kind))
        node.mass, node.restitution, node.friction = kind.mass, kind.bounce, 0.7
        node.linear_damping, node.angular_damping = kind.damping, 0.6
        node.linear_sleep_threshold, node.angular_sleep_threshold = 0.08, 0.7
        self.put(at_rest(home))

    def state(self) -> Floats:
        """(13,) position, rotation, velocity and spin."""
        node = self.node
        transform = node.get_transform()
        w, x, y, z = transform.get_norm_quat()
        return np.array([*transform.get_pos(), x, y, z, w, *node.linear_velocity, *node.angular_velocity])

    def put(self, state: Floats) -> None:
        node, (x, y, z, w) = self.node, state[3:7]
        place, turn = p3d.LVector3f(*state[:3]), p3d.LQuaternionf(w, x, y, z)
        node.set_transform(p3d.TransformState.make_pos_quat_scale(place, turn, (1, 1, 1)))
        self.set_motion(state[7:10], state[10:])

    def set_motion(self, velocity: Floats, spin: Floats) -> None:
        self.node.linear_velocity, self.node.angular_velocity = p3d.LVector3f(*velocity), p3d.LVector3f(*spin)
        self.node.set_active(True, True)

    def inverse_mass(self, lever: Floats, direction: Floats) -> float:
        """Returns the inverse effective mass along `direction` (3,), at `lever` (3,) from the centre."""
        moment = p3d.LVector3f(*lever).cross(p3d.LVector3f(*direction))
        return 1 / self.kind.mass + moment.dot(self.node.inv_inertia_tensor_world.xform(moment))

    def push(self, lever: Floats, impulse: Floats) -> None:
        self.node.set_active(True, True)
        self.node.apply_impulse(p3d.LVector3f(*impulse), p3d.LVector3f(*lever))


def at_rest(place: Floats) -> Floats:
    """Returns the state (13,) of a prop that stands upright at that position."""
    return np.concatenate([place, quaternions.IDENTITY, np.zeros(6)])


def make_world() -> tuple[bullet.BulletWorld, list[Body]]:
    """The yard, and its props in their order."""
    world = bullet.BulletWorld()
    world.gravity = p3d.LVector3f(0, 0, -GRAVITY)
    bodies = [Body(kind, home) for kind, home in zip(layout.KINDS, layout.HOMES, strict=True)]
    for body in bodies:
        world.attach(body.node)
        body.node.set_active(False, True)  # asleep until something touches it
    chain = p3d.LPoint3f(*(layout.HOOK - layout.HOMES[layout.BAG]))
    world.attach(bullet.BulletSphericalConstraint(bodies[layout.BAG].node, chain))

    def fix(shape: bullet.BulletShape, centre: Vector, bounce: float) -> None:
        node = bullet.BulletRigidBodyNode()
        node.add_shape(shape)
        node.restitution, node.friction = bounce, 0.8
        node.set_transform(p3d.TransformState.make_pos(centre))
        world.attach(node)

    def block(centre: Vector, half_sizes: Vector, bounce: float) -> None:
        fix(bullet.BulletBoxShape(half_sizes), centre, bounce)

    fix(bullet.BulletPlaneShape((0, 0, 1), 0), (0, 0, 0), 1.0)
    for centre, half_sizes in layout.hedges():
        block(centre, half_sizes, 0.6)
    for (x, y), radius, height in (
        (layout.STAND, layout.STAND_RADIUS, layout.STAND_HEIGHT),
        (layout.GANTRY, 0.07, layout.HOOK[2]),
    ):
        fix(bullet.BulletCylinderShape(radius, height), (x, y, height / 2), 0.5)

    width, height, depth = GOAL_WIDTH / 2, GOAL_HEIGHT / 2, GOAL_DEPTH / 2
    fix(bullet.BulletCylinderShape(POST, GOAL_WIDTH, bullet.Y_up), (GOAL_LINE, 0, GOAL_HEIGHT), 1.0)
    block((GOAL_LINE + GOAL_DEPTH + NET, 0, height), (NET, width, height), 0.1)
    block((GOAL_LINE + depth + POST, 0, GOAL_HEIGHT + NET), (depth, width, NET), 0.1)
    for side in (1, -1):
        fix(bullet.BulletCylinderShape(POST, GOAL_HEIGHT), (GOAL_LINE, side * width, height), 1.0)
        block((GOAL_LINE + depth + POST, side * (width + NET), height), (depth, NET, height), 0.1)
    return world, bodies


def _shape(kind: Kind) -> bullet.BulletShape:
    if not kind.radius:
        return bullet.BulletBoxShape(kind.half_sizes)
    if length := 2 * kind.half_sizes[2]:
        return bullet.BulletCapsuleShape(kind.radius, length)
    return bullet.BulletSphereShape(kind.radius)
