"""The world's stage: it joins the controls, physics, the companion, the game and a room's guests."""

from collections import deque

from avatar_viz.display.playback import STOPPED, Playback
from avatar_world import layout
from avatar_world.companion.companion import Companion
from avatar_world.companion.looks import companion_avatar
from avatar_world.controls.controller import Controller
from avatar_world.controls.controls import Controls
from avatar_world.controls.settings import ControllerSettings
from avatar_world.fitness.game import Game
from avatar_world.fitness.screen import Screen
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.physics.limbs import GAP
from avatar_world.physics.physics import Physics
from avatar_world.props import Props
from avatar_world.room.visit import Visit
from avatar_world.scene import Scene
from avatar_world.settings import WorldSettings
from avatar_world.voice.mouth import speaking
from avatar_world.walker import Walker
from pose_core.pose import Pose, Poses

NO_ROOM = Visit()


class World:
    """Steps at each tracked pose's stamp, so the simulation does not depend on the drawing.

    A call returns the scene to draw, interpolated between two poses.
    """

    def __init__(
        self,
        rest: Pose,
        settings: WorldSettings | None = None,
        controls: ControllerSettings | None = None,
        fitness: FitnessSettings | None = None,
    ) -> None:
        """`rest` is the avatar's T-pose."""
        settings = settings or WorldSettings()
        self._controller = Controller(controls or ControllerSettings())
        self._game = Game(fitness or FitnessSettings())
        self._walker, self._physics = Walker(settings.walk_speed), Physics(rest)
        self._companion = (
            Companion(companion_avatar().rest, layout.COMPANION_HOME) if settings.companion else None
        )
        self.playback = Playback()
        self.avatars = Poses(0.0, ())
        """The newest, in the world: what a room is told."""
        self._inbox: deque[tuple[Poses, Poses]] = deque(maxlen=30)
        self._history = deque([(0.0, self.props)], maxlen=30)
        self._screen, self._seat, self._waved = Screen(), 0, False
        self._player: int | None = None
        """Whom the companion and the game attend to."""
        self._received = self._drawn = float("nan")

    @property
    def props(self) -> Props:
        """The newest."""
        return self._physics.props

    def track(self, bodies: Poses, avatars: Poses) -> None:
        """The people in one frame, as tracked and as retargeted. From any thread."""
        self._inbox.append((bodies, avatars))

    def restart(self) -> None:
        """Put the people back where they began."""
        self._walker.start_at(layout.seat_place(self._seat))

    def __call__(self, now: float, visit: Visit = NO_ROOM) -> Scene:
        """`now` is in seconds on the stamps' clock."""
        if visit.seat != self._seat:
            self._seat = visit.seat
            self.restart()
        if visit.props and visit.theirs is not None:
            self._physics.adopt(visit.props, visit.theirs)
        guests = [guest.pose for guest in visit.guests]
        while self._inbox:
            self._received = now
            self._advance(*self._inbox.popleft(), guests)
        if not 0 <= now - self._received < GAP:  # no camera keeps the time, but the ball rolls on
            self._history = deque([(0.0, self._physics.coast(now - self._drawn, guests))], maxlen=30)
        self._drawn = now

        people = self.playback.people(now)
        if self.playback.notice:
            self.avatars = Poses(now, ())
        if self.playback.notice == STOPPED:
            self._screen = self._game(now, None, None)
        places = [complex(*pose.translations[0, :2]) for pose in people] or [self._walker.place]
        if visit.voices and visit.voices.microphone:
            people[:1] = [speaking(pose, visit.voices.mouth) for pose in people[:1]]
        return Scene(
            people=tuple(people),
            place=sum(places) / len(places),
            heading=self._walker.heading,
            companion=self._accompany(now, [] if self.playback.notice else people),
            guests=visit.guests,
            props=self._props_at(self.playback.playhead),
            goals=self._physics.goals,
            game=self._screen,
            chat=visit.chat,
            voices=visit.voices,
        )

    def _advance(self, bodies: Poses, avatars: Poses, guests: list[Pose]) -> None:
        controls = self._controller(bodies)
        body = self._attend(bodies, controls)
        self._screen = self._game(bodies.stamp, body, controls.of(body.person) if body else None)
        # In the game, knee lifts are no jog and a side bend steers nothing.
        self.avatars = self._walker(avatars, Controls(bodies.stamp) if self._screen.playing else controls)
        self.playback.add(self.avatars)
        players = self.avatars
        if self._walker.arriving:  # the steps that bring somebody into view would kick the ball away
            players, guests = Poses(players.stamp, ()), [*guests, *players.people]
        self._history.append((players.stamp, self._physics(players, bodies, guests)))

    def _attend(self, bodies: Poses, controls: Controls) -> Pose | None:
        """Selects the player. It is the same person while they stay, unless another waves between games."""
        for each in controls.people:
            if not self._screen.playing and any(gesture.name == "wave" for gesture in each.gestures):
                self._player, self._waved = each.person, True
        body = min(bodies.people, key=lambda pose: pose.person != self._player, default=None)
        self._player = body.person if body else self._player
        return body

    def _accompany(self, now: float, people: list[Pose]) -> Pose | None:
        waved, self._waved = self._waved, False
        player = next((pose for pose in people if pose.person == self._player), None)
        return self._companion(now, player, waved, self._screen.lead) if self._companion else None

    def _props_at(self, stamp: float) -> Props:
        later, after = self._history[-1]
        for earlier, before in reversed(self._history):
            if earlier <= stamp:
                if stamp < later:
                    return before.towards(after, (stamp - earlier) / (later - earlier))
                break
            later, after = earlier, before
        return after
