"""The episode recorder's stage: requests, buttons and serialised messages in, one bag an episode out."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from pose_core.errors import PoseError
from pose_core.io.files import as_path, cannot_write
from pose_ros.bags import cdr
from pose_ros.bags.writer import BagWriter
from robot_teleop.episodes.folder import DISCARDED, ENDED, SUCCESS, TASK, Episode, new_episode_path
from robot_teleop.settings import EpisodeSettings

TEXT = "std_msgs/msg/String"
MOST_LATCHED = 100
"""Messages that are kept of one latched topic. /tf_static has one for each of its publishers."""

log = logging.getLogger(__name__)


class EpisodeRecorder:
    """Each request gives a sentence that says what was done, or raises PoseError. Times are nanoseconds."""

    def __init__(self, settings: EpisodeSettings, expected: Sequence[str]) -> None:
        """An episode that lacks any of the `expected` topics says so when it ends."""
        if not settings.episodes:
            raise PoseError("episodes is empty; name the folder to record them in.")
        self.folder, self.task = as_path(settings.episodes), settings.task
        self._settings, self._expected = settings, expected
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self.folder, error.strerror) from None
        self._episode: Episode | None = None
        self._bag: BagWriter | None = None
        self._recorded: set[str] = set()
        self._latched: dict[tuple[str, str], list[bytes]] = {}
        self._buttons: Sequence[int] = ()

    @property
    def is_recording(self) -> bool:
        return self._bag is not None

    def add(self, topic: str, kind: str, time: int, data: bytes, is_latched: bool = False) -> None:
        """A latched message is sent only once, so it is kept for the start of every later episode."""
        if is_latched:
            earlier = self._latched.get((topic, kind), []) if topic.endswith("/tf_static") else []
            self._latched[topic, kind] = [*earlier, data][-MOST_LATCHED:]
        if self._bag:
            self._bag.write(topic, kind, time, data)
            self._recorded.add(topic)

    def start(self, time: int) -> str:
        if self._episode and self._bag:
            raise PoseError(f"{self._episode.path.name} is still being recorded. End it first.")
        self._episode = episode = Episode(new_episode_path(self.folder), self.task)
        self._bag, self._recorded = BagWriter(episode.path), set()
        episode.save()
        self.add(TASK, TEXT, time, cdr.serialize(cdr.TYPES[TEXT](data=self.task)))
        for (topic, kind), messages in self._latched.items():
            for data in messages:
                self.add(topic, kind, time, data)
        return f"Recording {episode.path.name}{f': {self.task}' if self.task else ''}."

    def end(self) -> str:
        if not self._bag:
            raise PoseError("No episode is being recorded. Start one first.")
        return self._label(ENDED, "has ended")

    def succeed(self) -> str:
        """Ends the episode as a success. If it has ended already, marks it."""
        return self._label(SUCCESS, "is a success")

    def discard(self) -> str:
        """The episode that is being recorded, or else the last one. A second request discards no other."""
        episode = self._latest()
        self.close()
        episode.discard()
        self._episode = None
        return f"{episode.path.name} is moved to {self.folder / DISCARDED}."

    def close(self) -> None:
        bag, self._bag = self._bag, None
        if bag:
            bag.close()

    def on_joy(self, buttons: Sequence[int], time: int) -> None:
        """A button acts as it goes down. One that is down in the first message does nothing."""
        pressed = {
            n for n, (was, now) in enumerate(zip(self._buttons, buttons, strict=False)) if now and not was
        }
        self._buttons, chosen = list(buttons), self._settings
        if chosen.success_button in pressed:
            self.attempt(self.succeed)
        elif chosen.start_button in pressed:
            self.attempt(self.end if self.is_recording else lambda: self.start(time))
        elif chosen.discard_button in pressed:
            self.attempt(self.discard)

    def attempt(self, request: Callable[[], str]) -> tuple[bool, str]:
        """Whether a request succeeded, and its sentence, which is logged too."""
        try:
            log.info("%s", answer := request())
        except PoseError as error:
            log.warning("%s", error)
            return False, str(error)
        return True, answer

    def _latest(self) -> Episode:
        if self._episode is None:
            raise PoseError("There is no episode to mark or discard. Start one first.")
        return self._episode

    def _label(self, outcome: str, words: str) -> str:
        self.close()
        self._episode = episode = replace(self._latest(), outcome=outcome)
        episode.save()
        missing = ", ".join(topic for topic in self._expected if topic not in self._recorded)
        return f"{episode.path.name} {words}." + f" NOTHING CAME on {missing}." * bool(missing)
