"""CPU time of posing the performer, filming it, and recording the viewer."""

from collections.abc import Callable
from contextlib import closing

from avatar_retarget.avatar import load_avatar
from avatar_viz import performer
from avatar_viz.demo_scene import demo_cameras
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from bench.harness import print_table, scratch, timed
from pose_core.pose import Poses

FRAMES = 60


def milliseconds(work: Callable[[int], object]) -> float:
    """The first frame is left out, since it compiles the shaders."""
    work(0)
    return 1000 * timed(lambda: [work(index) is None for index in range(1, FRAMES)])[1] / (FRAMES - 1)


def main() -> None:
    avatar = load_avatar()
    motion = performer.demo(avatar.rest)
    times = [index * motion.duration / FRAMES for index in range(FRAMES)]
    takes = [Poses(index / 30, (motion.pose_at(t),)) for index, t in enumerate(times)]
    left, right = demo_cameras(avatar)
    with closing(left), closing(right), scratch() as folder:
        costs = {
            "performer": milliseconds(lambda index: motion.pose_at(times[index])),
            "virtual camera": milliseconds(lambda index: left.film(takes[index])),
        }
        frames = [(left.film(poses), right.film(poses)) for poses in takes[:2]]
        with Viewer(avatar, ViewerSettings(), folder / "bench.mp4") as viewer:

            def record(index: int) -> None:
                viewer.show_poses(takes[index])
                for frame in frames[index % 2]:
                    viewer.show_view(frame, None)
                viewer.draw(takes[index].stamp)

            costs["viewer with two cameras, to MP4"] = milliseconds(record)
    print_table("Drawing at 720p", ["part", "CPU ms a frame"], costs.items())


if __name__ == "__main__":
    main()
