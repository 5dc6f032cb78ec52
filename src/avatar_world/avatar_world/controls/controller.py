"""The controller stage: people's poses in, their controls out."""

import math

from avatar_world.controls.bindings import Bindings, Labels, read_bindings
from avatar_world.controls.controls import Controls, PersonControls
from avatar_world.controls.measures import Measures
from avatar_world.controls.movements import MOVEMENTS
from avatar_world.controls.settings import ControllerSettings
from avatar_world.controls.trail import Trail
from pose_core.pose import Pose, Poses
from robot_teleop.safety.watchdog import discontinuity

TIMEOUT = 0.5
"""After so many seconds without a person, or when time runs backwards, their movements begin anew."""
STANCE_DELAY = 0.7
"""Seconds for which the legs must be seen, or unseen, before the stance follows."""
SUPPRESSION = 0.4
"""Seconds after its end for which a movement still suppresses those that name it in `unless`."""


class Controller:
    def __init__(self, settings: ControllerSettings) -> None:
        self.bindings = read_bindings(settings.bindings)
        self._stance = settings.stance
        self._players: dict[int, _Player] = {}

    def __call__(self, bodies: Poses) -> Controls:
        """Counts each person's movements. A person who is only guessed gets no entry, which means neutral."""
        now = bodies.stamp
        self._players = {id_: each for id_, each in self._players.items() if 0 <= now - each.stamp < TIMEOUT}
        people = []
        for pose in bodies.people:
            if pose.seen[0]:
                player = self._players.get(pose.person)
                if not player or discontinuity(player.pose, pose, now - player.stamp):
                    player = self._players[pose.person] = _Player(pose, self._stance, self.bindings)
                people.append(player(now, pose))
        return Controls(now, tuple(people))


class _Player:
    def __init__(self, pose: Pose, stance: str, bindings: Bindings) -> None:
        self.stamp, self.pose = -math.inf, pose
        self._wanted, self._bindings = stance, bindings
        self._stance, self._agreed = "", -math.inf
        self._trail, self._mirror = Trail(), Trail()
        self._last_on: dict[str, float] = {}

    def __call__(self, stamp: float, pose: Pose) -> PersonControls:
        self.stamp, self.pose, body = stamp, pose, Measures.of(pose)
        self._trail.add(stamp, body)
        self._mirror.add(stamp, body.mirrored())
        self._take_stance(body)
        before = {counter.label for counter in self._counters if counter.level}
        busy = {name for name, time in self._last_on.items() if stamp - time < SUPPRESSION}
        outcomes = []
        for counter in self._counters:
            trail = self._mirror if counter.side == "right" else self._trail
            guessed = counter.movement.stance == "whole_body" and not body.legs_seen
            if outcome := counter(stamp, trail, guessed or not busy.isdisjoint(counter.movement.unless)):
                outcomes.append(outcome)
            if counter.level:
                self._last_on[counter.movement.name] = stamp
        levels = {counter.label: counter.level for counter in self._counters if counter.level}

        def level(labels: Labels) -> float:
            return float(max((levels.get(label, 0) for label in labels), default=0))

        bindings, begun = self._bindings, levels.keys() - before
        return PersonControls(
            pose.person,
            walk=level(bindings.forward) - level(bindings.backward),
            turn=level(bindings.left) - level(bindings.right),
            pressed=tuple(button for button, labels in bindings.buttons.items() if labels & begun),
            held=frozenset(button for button, labels in bindings.buttons.items() if level(labels)),
            gestures=tuple(outcome for outcome in outcomes if outcome.size >= 1),
            attempts=tuple(outcome for outcome in outcomes if outcome.size < 1),
            amounts={counter.label: counter.amount for counter in self._counters},
            waist_up=self._stance == "waist_up",
            body=body,
        )

    def _take_stance(self, body: Measures) -> None:
        shown = "whole_body" if body.legs_seen else "waist_up"
        stance = shown if self._wanted == "auto" else self._wanted
        if stance != self._stance and self.stamp - self._agreed > STANCE_DELAY:
            self._stance = stance
            self._counters = [
                movement.counter(side)
                for movement in MOVEMENTS
                if movement.stance in ("", stance)
                for side in movement.sides
            ]
        if stance == self._stance:
            self._agreed = self.stamp
