"""CPU time of posing the performer, filming it on several avatars, and recording the viewer."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from avatar_retarget.avatar import Avatar, load_avatar
from avatar_viz import performer
from avatar_viz.demo_scene import demo_cameras
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from bench.harness import DATA, print_table, scratch, timed
from pose_core.face import Face
from pose_core.pose import Poses

FRAMES = 60
TOON_AVATAR = DATA / "avatars" / "Godette_vrm_v4.vrm"


def milliseconds(work: Callable[[int], object]) -> float:
    """The first frame is left out, since it compiles the shaders."""
    work(0)
    return 1000 * timed(lambda: [work(index) is None for index in range(1, FRAMES)])[1] / (FRAMES - 1)


def with_face(avatar: Avatar, takes: list[Poses]) -> float:
    faces = [Face.of({"jawOpen": index / FRAMES, "eyeBlinkLeft": index % 2}) for index in range(FRAMES)]
    talking = [
        Poses(poses.stamp, (replace(poses.people[0], face=face),))
        for poses, face in zip(takes, faces, strict=True)
    ]
    with closing(demo_cameras(avatar)[0]) as camera:
        return milliseconds(lambda index: camera.film(talking[index]))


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
            "virtual camera, with a face": with_face(avatar, takes),
        }
        if TOON_AVATAR.exists():
            costs["the same on a toon VRM with spring bones"] = with_face(load_avatar(TOON_AVATAR), takes)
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
