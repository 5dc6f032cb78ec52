"""The episodes node: a robot's commands and state in, one bag for each demonstration out."""

import logging
from collections.abc import Callable
from functools import partial

from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from pose_ros.codecs.controls import GESTURES
from pose_ros.codecs.joints import JOINT_STATE, TRAJECTORY
from pose_ros.codecs.messages import Message
from pose_ros.nodes.parameters import LiveSettings
from pose_ros.nodes.raw_topics import RawSubscriptions, RecordingClock
from pose_ros.nodes.stage_node import LATCHED, StageNode
from robot_teleop.episodes.folder import COMMANDS, DESCRIPTION, ENABLED, STATE, TRAJECTORIES
from robot_teleop.episodes.recorder import TEXT, EpisodeRecorder
from robot_teleop.nodes.enable_switch import QUEUED
from robot_teleop.settings import EpisodeSettings

OWN_TOPICS = {
    COMMANDS: JOINT_STATE,
    STATE: JOINT_STATE,
    TRAJECTORIES: TRAJECTORY,
    ENABLED: "std_msgs/msg/Bool",
    DESCRIPTION: TEXT,
}

log = logging.getLogger(__name__)


class EpisodesNode(StageNode):
    """It is a node of its own, so that a slow disk never delays the robot."""

    def __init__(self) -> None:
        super().__init__("episodes")
        settings = LiveSettings(
            self, EpisodeSettings, lambda given: given, self._on_task, only=["task"]
        ).value
        self._names = {self.resolve_topic_name(name.lstrip("/")): name for name in OWN_TOPICS}
        further = [t for t in map(self.resolve_topic_name, settings.episode_topics) if t not in self._names]
        self._recorder = recorder = EpisodeRecorder(settings, [COMMANDS, STATE, *further])
        self.resources.callback(recorder.close)
        self._time = RecordingClock(self)
        kinds = {name.lstrip("/"): kind for name, kind in OWN_TOPICS.items()}
        RawSubscriptions(self, kinds | dict.fromkeys(further, ""), self._on_message)
        self.create_subscription(Joy, "joy", self._on_joy, QUEUED)
        requests: dict[str, Callable[[], str]] = {
            "start": lambda: recorder.start(self._time.now()),
            "end": recorder.end,
            "success": recorder.succeed,
            "discard": recorder.discard,
        }
        for name, request in requests.items():
            self.create_service(Trigger, f"episodes/{name}", partial(self._on_request, request))
        self._publisher = self.create_publisher(Bool, "episodes/recording", LATCHED)
        self._published: bool | None = None
        self._publish()
        button = f"press button {settings.start_button}, or " * (settings.start_button >= 0)
        service = self.resolve_service_name("episodes/start")
        log.info(
            "To record an episode in %s, %scall %s (std_srvs/Trigger).",
            recorder.folder.resolve(),
            button,
            service,
        )

    def _on_task(self, settings: EpisodeSettings) -> None:
        self._recorder.task = settings.task

    def _on_message(self, topic: str, kind: str, data: bytes, is_latched: bool) -> None:
        self._recorder.add(self._names.get(topic, topic), kind, self._time.now(), data, is_latched)

    def _on_joy(self, message: Message) -> None:
        if message.header.frame_id != GESTURES:
            self._recorder.on_joy(message.buttons, self._time.now())
            self._publish()

    def _on_request(self, request: Callable[[], str], _: Message, response: Message) -> Message:
        response.success, response.message = self._recorder.attempt(request)
        self._publish()
        return response

    def _publish(self) -> None:
        if self._published != self._recorder.is_recording:
            self._published = self._recorder.is_recording
            self._publisher.publish(Bool(data=self._published))
