"""The fitness game played through one uncalibrated virtual webcam: counts, and true and false hints."""

from contextlib import closing
from dataclasses import replace

from avatar_retarget.avatar import load_avatar
from avatar_viz.virtual_camera import Flaws, VirtualCamera
from avatar_world.fitness.courses import WAIST_UP, WHOLE_BODY
from avatar_world.fitness.exercise import Course
from bench.harness import Rows, print_table
from pose_core.cameras.camera import Camera, look_at
from pose_core.pose import Pose, Poses
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from tests.support.world.fitness import FAULTS, RATE, Player, doing, hands_up, standing

GOOD, SLOPPY = 4, 4
"""Repetitions in good form, and then with each fault."""
SCENES = (
    (WHOLE_BODY, "left", look_at((3.0, 0.5, 0.9), (0, 0, 1.05))),
    (WAIST_UP, "right", look_at((1.3, -0.1, 1.35), (0, 0, 1.5))),
)


class FilmedPlayer(Player):
    """The game gets only what is tracked in the camera's pictures."""

    def __init__(self, camera: VirtualCamera) -> None:
        super().__init__(repetitions=49)
        self._camera, self._find = camera, make_landmarker(LandmarkSettings())
        self._fuse = Fusion(FusionSettings())

    def show(self, pose: Pose, seconds: float = 1 / RATE) -> None:
        frame = self._camera.film(Poses(self.stamp + seconds, (pose,)))
        super().show(next(iter(self._fuse([self._find(frame)]).people), None), seconds)

    def skip_to(self, title: str) -> None:
        """Stands still, filmed at a low rate, until the course has moved on."""
        for _ in range(100):
            if (self.screen.phase, self.screen.title) == ("exercise", title):
                return
            self.show(standing(1)[0], 0.4)
        raise AssertionError(f"The game stays at {self.screen}")

    def hints_on(self, poses: list[Pose]) -> set[str]:
        for _ in range(10):  # until the last hint has gone
            self.show(standing(1)[0], 0.4)
        del self.screens[:-1]
        self.do(poses)
        return set(self.hints)


def play(player: FilmedPlayer, course: Course, hand: str) -> Rows:
    player.do(standing(1) + hands_up(1.3))
    player.choose(hand)
    for exercise in course.exercises:
        player.skip_to(exercise.title)
        name = exercise.movement.name
        false, count = player.hints_on(doing(name, GOOD)), player.screen.count
        missed, wrong = [], set()
        for hint in exercise.hints:
            given = player.hints_on(doing(name, SLOPPY, **FAULTS[hint.text][1]))
            missed += [hint.text] * (hint.text not in given)
            wrong |= given - {hint.text}
        lists = ("; ".join(sorted(hints)) or "none" for hints in (false, missed, wrong))
        yield [course.title, exercise.title, f"{count} of {GOOD}", *lists]


def rows() -> Rows:
    for course, hand, place in SCENES:
        lens = replace(Camera.ideal("webcam", (640, 480)), world_from_camera=place)
        with closing(VirtualCamera(load_avatar(), lens, flaws=Flaws(blur=0.7, noise=3.0))) as camera:
            yield from play(FilmedPlayer(camera), course, hand)


def main() -> None:
    header = ["course", "exercise", "counted", "hints on good form", "faults missed", "other hints on faults"]
    print_table("The fitness game through one webcam", header, rows())


if __name__ == "__main__":
    main()
