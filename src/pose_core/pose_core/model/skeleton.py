"""A jointed figure, described by one flat vector of coordinates.

Every joint is a swing about up to two axes, then a twist about the bone. With both swings it is a ball,
limited by an elliptic cone and a twist range; with one it is a hinge. A ball's swing (a, b) is the turn
a/2 about its first axis, b about its second and a/2 about the first again. That product holds no twist
and has no singularity short of b = 180 degrees, so coordinates can be added, damped and filtered as plain
numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats

Vector = tuple[float, float, float]
ROOT_POSITION = ("x", "y", "z")


@dataclass(frozen=True)
class Angle:
    """One axis of a joint. Links that name the same angle move together, each by its `share`."""

    name: str
    axis: Vector
    degrees: tuple[float, float] = (-np.inf, np.inf)
    share: float = 1.0


@dataclass(frozen=True)
class Link:
    """A bone or, with no joint, a point fixed to its parent. The link with no parent moves freely."""

    name: str
    parent: str | None
    offset: Vector
    """Metres from the parent, along the parent's axes."""
    swing: tuple[Angle, ...] = ()
    twist: Angle | None = None
    sizes: tuple[str, ...] = ()
    """Coordinates that stretch the offset; each is the logarithm of a factor."""

    @property
    def angles(self) -> tuple[Angle, ...]:
        return (*self.swing, self.twist) if self.twist else self.swing


class Skeleton:
    """Links, parents first. Coordinates are the root's position, the angles, the sizes, then `extra`."""

    def __init__(self, links: Sequence[Link], extra: Sequence[str] = ()) -> None:
        self.links = tuple(links)
        self.link_index = {link.name: i for i, link in enumerate(links)}
        ranges = {angle.name: np.radians(angle.degrees) for link in links for angle in link.angles}
        self.angles = tuple(ranges)
        self.sizes = tuple(dict.fromkeys(size for link in links for size in link.sizes))
        self.names = (*ROOT_POSITION, *self.angles, *self.sizes, *extra)
        self.index = {name: i for i, name in enumerate(self.names)}
        self.lower, self.upper = np.transpose(
            [ranges.get(name, (-np.inf, np.inf)) for name in self.names]
        ).copy()
        pairs = {tuple(self.index[angle.name] for angle in link.swing) for link in links}
        cones = sorted(pair for pair in pairs if len(pair) == 2 and np.isfinite(self.upper[pair[0]]))
        self.cones = np.array(cones, int).reshape(-1, 2)
        """(m, 2) pairs of coordinates that stay within the ellipse inscribed in their ranges."""

        self._axes = np.zeros((len(links), 3, 3))
        shares = np.zeros((len(links), 3, len(self.names)))
        for i, link in enumerate(links):
            for slot, angle in (*enumerate(link.swing), (2, link.twist)):
                if angle:
                    self._axes[i, slot] = angle.axis
                    shares[i, slot, self.index[angle.name]] = angle.share
        # A twist about -Z after swings about X and Y makes a left-handed set of axes.
        self._handedness = np.where(np.linalg.det(self._axes) < 0, -1.0, 1.0)
        for axes in self._axes:  # a hinge with a twist still needs the third axis to separate the two
            if not axes[1].any():
                axes[1] = np.cross(axes[2], axes[0])
        self._from_joints = np.linalg.pinv(shares.reshape(-1, len(self.names)))

    def coordinates(self, values: dict[str, float]) -> Floats:
        """A vector with these named values, and zero elsewhere."""
        x = np.zeros(len(self.names))
        x[[self.index[name] for name in values]] = list(values.values())
        return x

    def measure(self, rotations: Floats) -> Floats:
        """The coordinates whose angles come nearest to the links' rotations (..., links, 4) from parents."""
        rotations = rotations * np.copysign(1, rotations[..., 3:])
        i, j, k = (self._axes @ rotations[..., :3, None]).T[0]
        w, handedness = rotations.T[3], self._handedness.reshape(-1, *[1] * (rotations.ndim - 2))
        half_twist = np.arctan2(k, w)
        cos, sin = np.cos(half_twist), np.sin(half_twist) * handedness
        first, second = i * cos - j * sin, j * cos + i * sin
        halves = np.arctan2(first, np.hypot(k, w)), np.arcsin(second.clip(-1, 1)), half_twist
        return 2 * np.array(halves).T.reshape(*rotations.shape[:-2], -1) @ self._from_joints.T
