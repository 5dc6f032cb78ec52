"""Where a mechanism's links are, and how they move with its coordinates. MuJoCo does the arithmetic."""

import mujoco
import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.geometry import quaternions
from pose_core.model.skeleton import ROOT_POSITION, Link, Skeleton, Vector

# A point at r moves by angular x r + linear. These give the (3, 6) matrix of that map from r.
_LEVER = np.concatenate(
    [np.cross(np.eye(3)[None], np.eye(3)[:, None]).swapaxes(1, 2), np.zeros((3, 3, 3))], 2
).reshape(3, 18)
_LINEAR = np.eye(3, 6, 3).ravel()


def _hinges(link: Link) -> list[tuple[str, Vector, float]]:
    """The joint as a row of hinges: each one's coordinate, axis and share."""
    hinges = [(angle.name, angle.axis, angle.share) for angle in link.angles]
    if len(link.swing) == 2:
        name, axis, share = hinges[0]
        hinges[:2] = (name, axis, share / 2), hinges[1], (name, axis, share / 2)
    return hinges


def _compile(skeleton: Skeleton) -> tuple[mujoco.MjModel, Floats]:
    """The model, with a carriage for the root before the links, and the matrix from coordinates to qpos."""
    spec = mujoco.MjSpec()
    spec.compiler.boundmass = spec.compiler.boundinertia = 1.0  # MuJoCo wants masses; we use none
    carriage = spec.worldbody.add_body()
    coupling = []
    for name, direction in zip(ROOT_POSITION, np.eye(3), strict=True):
        carriage.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=direction)
        coupling.append(skeleton.coordinates({name: 1}))

    def add(parent: mujoco.MjsBody, name: str | None) -> None:  # depth first, as MuJoCo numbers its joints
        for link in skeleton.links:
            if link.parent == name:
                body = parent.add_body(name=link.name, pos=link.offset)
                for coordinate, axis, share in _hinges(link):
                    body.add_joint(type=mujoco.mjtJoint.mjJNT_HINGE, axis=axis, armature=1)
                    coupling.append(skeleton.coordinates({coordinate: share}))
                add(body, link.name)

    add(carriage, None)
    model = spec.compile()
    model.body_sameframe[:] = model.body_simple[:] = 0
    return model, np.array(coupling)


class Mechanism:
    """One tree of hinges and slides, with `qpos = coupling @ x`. Call `move`, then read.

    Its links are the model's `bodies`, in that order.
    """

    def __init__(self, model: mujoco.MjModel, coupling: Floats, bodies: Ints) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self._coupling, self._bodies = coupling, bodies
        self._is_direct = np.array_equal(coupling, np.eye(len(coupling)))
        self._rows = np.zeros((6 * len(bodies), model.nv))
        self._blocks = [tuple(block) for block in self._rows.reshape(len(bodies), 2, 3, -1)]
        descends = np.eye(model.nbody)
        for body in range(1, model.nbody):
            descends[body] += descends[model.body_parentid[body]]
        self._descends = descends[np.ix_(bodies, bodies)]
        self._moved_by = descends[np.ix_(bodies, model.dof_bodyid)]
        self.moves = self._moved_by @ np.abs(coupling) > 0
        """(links, coordinates) whether the coordinate moves the link."""
        self.positions = np.zeros((len(bodies), 3))
        """(links, 3) in the world."""

    def move(self, x: Floats) -> None:
        self.data.qpos = x if self._is_direct else self._coupling.dot(x)
        mujoco.mj_kinematics(self.model, self.data)
        self.positions = self.data.xpos.take(self._bodies, 0)

    def orientations(self, links: Ints) -> Floats:
        """(n, 3, 3) world from each of these links."""
        return self.data.xmat.take(self._bodies.take(links), 0).reshape(-1, 3, 3)

    def jacobian(self, links: Ints) -> Floats:
        """(n, 3, coordinates): how the positions of these links change with each coordinate."""
        by_joint = self._from_twists(links).dot(self.data.cdof.T).reshape(len(links), 3, -1)
        by_joint *= self._moved_by.take(links, 0)[:, None]
        return self._by_coordinate(by_joint.reshape(3 * len(links), -1)).reshape(len(links), 3, -1)

    def carried_jacobian(self, links: Ints) -> Floats:
        """(3 n, coordinates): how these links would move if every joint carried them.

        Masked with `moves` it is `jacobian` at a third of the cost, for a link that either all or none of
        each coordinate's joints carry.
        """
        return self._from_twists(links).dot(self._by_coordinate(self.data.cdof.T))

    def frame_jacobian(self, links: Ints) -> Floats:
        """(6 n, coordinates): how each of these links moves, and then turns about the world's axes."""
        model, data, count = self.model, self.data, len(links)
        mujoco.mj_comPos(model, data)
        for body, (moving, turning) in zip(self._bodies.take(links).tolist(), self._blocks, strict=False):
            mujoco.mj_jacBody(model, data, moving, turning, body)
        return self._by_coordinate(self._rows[: 6 * count].copy())

    def parting_jacobian(self, pairs: Ints, points: Floats, directions: Floats) -> Floats:
        """(n, coordinates): how the second link of each pair (n, 2) leaves the first, at a point (n, 3)."""
        mujoco.mj_comPos(self.model, self.data)
        moments = quaternions.cross(points - self.data.subtree_com[1], directions)
        along = np.concatenate([moments, directions], 1) @ self.data.cdof.T
        moved = self._moved_by.take(pairs, 0)
        return self._by_coordinate(along * (moved[:, 1] - moved[:, 0]))

    def _from_twists(self, links: Ints) -> Floats:
        """Updates the joints' twists in `data.cdof`, and returns the map (3 n, 6) to these links' speeds."""
        mujoco.mj_comPos(self.model, self.data)
        levers = self.positions.take(links, 0) - self.data.subtree_com[1]
        return (levers.dot(_LEVER) + _LINEAR).reshape(-1, 6)

    def _by_coordinate(self, by_joint: Floats) -> Floats:
        return by_joint if self._is_direct else by_joint.dot(self._coupling)


class Kinematics(Mechanism):
    """A skeleton's, whose links also stretch with its sizes."""

    def __init__(self, skeleton: Skeleton) -> None:
        model, coupling = _compile(skeleton)
        links = skeleton.links
        super().__init__(model, coupling, np.array([model.body(link.name).id for link in links]))
        self.skeleton = skeleton
        self._parents = model.body_parentid[self._bodies]
        self._offsets = np.array([link.offset for link in links], float)
        self._stretch = np.array([skeleton.coordinates(dict.fromkeys(link.sizes, 1)) for link in links])
        self._sizes = slice(first := len(ROOT_POSITION) + len(skeleton.angles), first + len(skeleton.sizes))
        self.offsets = self._offsets
        """(links, 3) from each link's parent, at the present sizes."""
        self._body_offsets, self._sized = model.body_pos, b""

    def move(self, x: Floats) -> None:
        if (sized := x[self._sizes].tobytes()) != self._sized:
            self._sized, self.offsets = sized, self._offsets * np.exp(self._stretch @ x)[:, None]
            self._body_offsets[self._bodies] = self.offsets
        super().move(x)

    def rotations(self) -> Floats:
        """(links, 4) xyzw, each relative to its parent."""
        world = self.data.xquat.take((1, 2, 3, 0), 1)
        return quaternions.multiply(
            quaternions.inverse(world).take(self._parents, 0), world.take(self._bodies, 0)
        )

    def jacobian(self, links: Ints) -> Floats:
        jacobian = super().jacobian(links)
        if self.skeleton.sizes:
            bones = self.positions - self.data.xpos.take(self._parents, 0)
            stretches = (bones[:, :, None] * self._stretch[:, None, self._sizes]).reshape(len(bones), -1)
            jacobian[..., self._sizes] = (self._descends.take(links, 0) @ stretches).reshape(
                len(links), 3, -1
            )
        return jacobian
