"""One person's interaction with the props: striking, grasping and carrying."""

import numpy as np

from avatar_viz.rendering import capsules
from avatar_world import layout
from avatar_world.physics.bodies import Body
from avatar_world.physics.hands import Hand, finger_bend
from avatar_world.physics.impulses import CapsuleContacts
from avatar_world.physics.limbs import LimbTracker
from pose_core.arrays import Flags, Floats
from pose_core.humanoid import SIDES
from pose_core.pose import Pose

BOUNDS = np.array([np.linalg.norm(kind.half_sizes) + kind.radius for kind in layout.KINDS])
"""(n,) metres from each prop's centre to its furthest point."""
CARRYING = 15.0
"""Metres a second: the fastest that a prop is drawn into the hand that holds it."""
SLAP = 3.5
"""Metres a second below which a hand passes through a ball."""

_BALLS = [index for index, kind in enumerate(layout.KINDS) if not any(kind.half_sizes)]
_FOREARMS = [capsules.BONES.index((f"{side}LowerArm", f"{side}Hand")) for side in SIDES]


class Player:
    def __init__(self, scale: float) -> None:
        self._limbs = LimbTracker(scale)
        self.hands = [Hand(side, scale) for side in SIDES]
        self.passing = np.ones((len(BOUNDS), len(capsules.RADII)), bool)
        """(props, capsules) pairs that came together with no blow, and ignore each other until they part."""
        self._soft, self._touching = np.zeros((2, *self.passing.shape), bool)
        self._near: list[int] = []
        self.travel = 0.0
        """Metres: the longest way that a limb goes in this step, if it is near a prop."""

    def follow(self, avatar: Pose, stamp: float, seconds: float, states: Floats) -> None:
        """Begin a step of `seconds` that ends in this pose. `states` (n, 13) are the props'."""
        self._stroke = stroke = self._limbs.follow(avatar, stamp)
        for hand, forearm in zip(self.hands, _FOREARMS, strict=True):
            hand.follow(avatar, stamp, seconds, stroke.solid[forearm])
        corners = np.concatenate([stroke.start, stroke.end], 1)
        reach = (BOUNDS + seconds * np.linalg.norm(states[:, 7:10], axis=1) + 0.02)[:, None]
        outside = np.maximum(corners.min(1) - states[:, None, :3], states[:, None, :3] - corners.max(1))
        near = outside.max(2) < reach + self._limbs.radii
        self._soft = np.tile(~stroke.solid, (len(BOUNDS), 1))
        for forearm in _FOREARMS:  # nobody feels a ball, so a hand that reaches for one would knock it away
            self._soft[_BALLS, forearm] |= np.linalg.norm(stroke.velocity[forearm, 1]) < SLAP
        self.passing = (self.passing | self._soft) & near
        self._touching &= near
        self._near = np.flatnonzero(near.any(1)).tolist()
        self.travel = np.linalg.norm(stroke.end - stroke.start, axis=2)[near.any(0)].max(initial=0)

    def grasp(
        self, body: Pose | None, bodies: list[Body], states: Floats, held: Flags, seconds: float
    ) -> None:
        """Let the hands take and let go. `body` gives the fingers, and `held` (n,) is kept up to date."""
        for hand in self.hands:
            bend = finger_bend(body, hand.side)
            if hand.prop is None:
                hand.take(bend, states, ~held, seconds)
                if hand.prop is not None:
                    held[hand.prop] = True
            elif hand.lets_go(bend, seconds):
                bodies[hand.prop].set_motion(hand.throw, np.zeros(3))
                self.passing[hand.prop] = True
                hand.release()

    def act(self, bodies: list[Body], held: Flags, share: float, seconds: float, left: float) -> list[int]:
        """Strike and carry for `seconds`, at this share of the step, which has `left` seconds to go.

        Returns the props that were moved.
        """
        moved = [prop for prop in self._near if not held[prop] and self._strike(prop, bodies, share, seconds)]
        for hand in self.hands:
            if hand.prop is not None:
                velocity = (hand.grip - bodies[hand.prop].state()[:3]) / left
                velocity *= CARRYING / max(float(np.linalg.norm(velocity)), CARRYING)
                bodies[hand.prop].set_motion(velocity, np.zeros(3))
                moved.append(hand.prop)
        return moved

    def _strike(self, prop: int, bodies: list[Body], share: float, seconds: float) -> bool:
        stroke, body = self._stroke, bodies[prop]
        touch = CapsuleContacts(body.kind, body.state(), stroke.at(share), self._limbs.radii)
        self.passing[prop] &= (touch.gaps < 0.01) | self._soft[prop]
        overlap = (touch.gaps < 0) & ~self.passing[prop]
        fresh, self._touching[prop] = overlap & ~self._touching[prop], overlap
        if not overlap.any():
            return False
        # One impulse at a time: two limbs that arrive together must not double it.
        if fresh.any():
            capsule = int(np.where(fresh, touch.gaps, 1).argmin())
            return touch.strike(body, capsule, stroke.blow[capsule], pushing=0.0)
        capsule = int(np.where(overlap, touch.gaps, 1).argmin())
        return touch.strike(body, capsule, stroke.velocity[capsule], pushing=seconds)
