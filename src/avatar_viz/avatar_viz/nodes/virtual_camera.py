"""The virtual camera node: films the demo's performer, as a camera node would film a person."""

from copy import copy

from avatar_retarget.avatar import load_avatar
from avatar_viz.demo_scene import demo_performer, demo_rig, demo_tags
from avatar_viz.node_settings import FilmSettings, PlaceSettings
from avatar_viz.settings import PerformerSettings
from avatar_viz.virtual_camera import VirtualCamera
from pose_core.pose import Poses
from pose_ros.nodes.camera_topics import ImagePublisher
from pose_ros.nodes.parameters import LiveSettings, declare
from pose_ros.nodes.stage_node import StageNode


class VirtualCameraNode(StageNode):
    def __init__(self) -> None:
        super().__init__("virtual_camera")
        place = declare(self, PlaceSettings)
        film = LiveSettings(self, FilmSettings, copy, self._pace, only=("film_rate",)).value
        avatar, size = load_avatar(), (round(film.film_height * 16 / 9), film.film_height)
        self._motion, self._start = demo_performer(avatar, declare(self, PerformerSettings)), place.start
        self._lens = VirtualCamera(avatar, demo_rig(size).camera(place.place, size), demo_tags())
        self.resources.callback(self._lens.close)
        self._images = ImagePublisher(self)
        self._timer = self.create_timer(1 / film.film_rate, self._film)

    def _pace(self, film: FilmSettings) -> None:
        self._timer.timer_period_ns = round(1e9 / film.film_rate)

    def _film(self) -> None:
        if self._images.wanted and (now := self.now()):  # simulated time is zero until /clock is received
            start = 0.0 if self.get_clock().ros_time_is_active else self._start
            performer = self._motion.pose_at(max(0.0, now - start))
            self._images.publish(self._lens.film(Poses(now, (performer,))))
