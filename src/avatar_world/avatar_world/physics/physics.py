"""The physics stage: avatars in, props out."""

import math
from collections.abc import Sequence

import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering import opengl
from avatar_world.layout import BALL, HOMES
from avatar_world.physics.bodies import at_rest, make_world
from avatar_world.physics.limbs import GAP
from avatar_world.physics.player import BOUNDS, Player
from avatar_world.physics.referee import Referee
from avatar_world.props import Props
from pose_core.arrays import Flags, Floats
from pose_core.pose import Pose, Poses

LONGEST_STEP = 1 / 120
LIMB_STEP, PROP_STEP = 0.03, 0.08
"""Metres that a limb near a prop, and any prop, may move in one of Bullet's steps."""
MOST_STEPS = 60


class Physics:
    """Time is the poses' stamps. Bullet moves the props; `impulses` and `hands` add what people do."""

    def __init__(self, rest: Pose) -> None:
        """`rest` is the avatar's T-pose."""
        self._scale = rest.translations[0, 2]
        self._world, self._bodies = make_world()
        self._states = np.array([body.state() for body in self._bodies])
        self._claims, self._ours = np.zeros(len(HOMES), int), np.zeros(len(HOMES), bool)
        self._players: dict[int, Player] = {}
        self._referee = Referee()
        self._stamp = math.nan

    @property
    def goals(self) -> int:
        return int(self._referee.goals)

    @property
    def props(self) -> Props:
        return Props.of(self._states.copy(), self._claims.copy(), self.goals)

    @property
    def held(self) -> Flags:
        """(n,) the props that are in a hand."""
        holding = [hand.prop for player in self._players.values() for hand in player.hands]
        return np.array([prop in holding for prop in range(len(HOMES))])

    def __call__(self, avatars: Poses, bodies: Poses | None = None, guests: Sequence[Pose] = ()) -> Props:
        """The props at the stamp of the `avatars`, which are placed in the world.

        `bodies` are the same people as tracked, and give the fingers. `guests` hit things on their own
        machines; here they only keep the props near them from being tidied away.
        """
        seconds, self._stamp = avatars.stamp - self._stamp, avatars.stamp
        if seconds == 0:
            return self.props
        seconds = min(seconds, GAP) if seconds > 0 else LONGEST_STEP
        known = self._players
        self._players = {
            pose.person: known.get(pose.person) or Player(self._scale) for pose in avatars.people
        }
        tracked = {body.person: body for body in bodies.people} if bodies else {}
        held = self.held
        for pose in avatars.people:
            player = self._players[pose.person]
            player.follow(pose, avatars.stamp, seconds, self._states)
            player.grasp(tracked.get(pose.person), self._bodies, self._states, held, seconds)
        self._step(seconds, held)
        self._tidy(seconds, held, [*avatars.people, *guests])
        return self.props

    def coast(self, seconds: float, guests: Sequence[Pose] = ()) -> Props:
        """Go on with nobody there, as when tracking has stopped."""
        self._players = {}
        if seconds > 0:
            self._step(min(seconds, GAP), self.held)
            self._tidy(min(seconds, GAP), self.held, guests)
        return self.props

    def adopt(self, props: Props, theirs: Flags) -> None:
        """Take these rows (n,) from the machines that simulate them, unless our own claim is the later."""
        states = props.states
        for prop in np.flatnonzero(theirs & (props.claims >= self._claims)).tolist():
            self._claims[prop], self._ours[prop] = props.claims[prop], False
            if prop == BALL:
                self._referee.adopt(props.goals)
            if np.abs(states[prop] - self._states[prop]).max() > 1e-3:  # else it may sleep on
                self._put(prop, states[prop])
            for hand in (hand for player in self._players.values() for hand in player.hands):
                if hand.prop == prop:
                    hand.release()

    def _put(self, prop: int, state: Floats) -> None:
        self._states[prop] = state
        self._bodies[prop].put(state)

    def _step(self, seconds: float, held: Flags) -> None:
        speeds = np.linalg.norm(self._states[:, 7:10], axis=1)
        travel = max((player.travel for player in self._players.values()), default=0.0)
        needs = seconds / LONGEST_STEP, travel / LIMB_STEP, speeds.max() * seconds / PROP_STEP
        steps = min(math.ceil(max(needs) - 1e-6), MOST_STEPS) or 1
        step, moved = seconds / steps, np.zeros(len(HOMES), bool)
        for done in range(steps):
            for player in self._players.values():
                moved[player.act(self._bodies, held, (done + 1) / steps, step, seconds - done * step)] = True
            self._world.do_physics(step, 0)
        for prop, body in enumerate(self._bodies):
            if body.node.active:
                self._states[prop] = body.state()
            else:
                self._states[prop, 7:] = 0
        with opengl.LOCK:  # Panda3D keeps every transform that it has seen until it is told to let go
            p3d.TransformState.garbage_collect()
        moved &= held | (np.abs(self._states[:, 7:]).max(1) > 0.05)  # leaning on something claims nothing
        moved |= self._knocked_on(speeds)
        self._ours |= moved
        self._claims += moved

    def _tidy(self, seconds: float, held: Flags, people: Sequence[Pose]) -> None:
        places = np.array([pose.translations[0, :2] for pose in people]).reshape(-1, 2)
        for prop in np.flatnonzero(self._referee(self._states, held, places, seconds)).tolist():
            self._put(prop, at_rest(HOMES[prop]))
            for player in self._players.values():
                player.passing[prop] = True

    def _knocked_on(self, speeds: Floats) -> Flags:
        """The props (n,) of others that one of ours has set moving. `speeds` are from before the step."""
        sped_up = np.linalg.norm(self._states[:, 7:10], axis=1) > speeds + 0.1
        if not (sped_up := sped_up & ~self._ours).any():
            return sped_up
        distances = np.linalg.norm(self._states[:, None, :3] - self._states[:, :3], axis=2)
        return sped_up & ((distances < BOUNDS[:, None] + BOUNDS + 0.2) & self._ours).any(1)
