"""What each heuristic of the 2D tracker gains: it is switched off in turn, on real and rendered clips.

`python -m bench.ablation_2d following` prints only that table; the others are `recovery` and `crowds`.
"""

import math
import pickle
import runpy
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from bench.harness import DATA, STUDIO, TOOLS, cached, need, print_table, scratch
from bench.inputs import crossings, one_camera
from pose_app.outputs.joint_csv import joint_csv
from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig, read_rig
from pose_estimation.clips import fuse_clips
from pose_estimation.detection.mediapipe.body import BodyNetwork
from pose_estimation.detection.mediapipe.detector import Detector
from pose_estimation.detection.region import Region
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from pose_estimation.tracking2d import constant_velocity, optical_flow, search, track, tracker

Clips = dict[str, list[Landmarks]]
"""One view's landmarks, by the heuristic that was off."""
Cases = list[dict[str, float]]
"""For each clip, its score by the heuristic that was off."""

Switches = dict[str, tuple[Any, str, Any]]
"""For each heuristic: what to replace, and by what, to switch it off."""

NOTHING = "nothing"
FOLLOWING: Switches = {
    "flow steadies detections": (optical_flow, "_AGREED", 1e-9),
    "flow's swing is lengthened": (optical_flow, "_SHORTFALL", 1.0),
    "flow stops at a changed patch": (optical_flow, "MISMATCH", math.inf),
    "flow waits for a new crop to settle": (tracker, "_SETTLED", -1.0),
    "the crop follows smoothly": (Region, "towards", lambda _, other: other),
    "a muddled crop is read again": (tracker, "_MUDDLED", 0.0),
    "refining the detector's region": (search, "_SETTLED", math.inf),
}
RECOVERY: Switches = {
    "masking all but the person": (tracker, "only", lambda picture, _: picture),
    "a mask's clarity is discounted": (tracker, "_FLATTERED", 1.0),
    "turned crops": (tracker, "_TURNS", (0.0,)),
    "coasting": (track.Track2D, "coast", lambda *_, **__: False),
    "unmistakable colours": (track, "_UNMISTAKABLE", math.inf),
    "other colours in the same place": (track, "_STILL", 0.0),
    "the limit on growth": (track, "_MAX_GROWTH", math.inf),
    "tiles": (search.PersonSearch, "in_tiles", lambda *_: []),
    "remembering decoys": (search, "_DECOY_TIME", 0.0),
    "hazy figures must move": (tracker, "is_moving", lambda *_: True),
    "re-identification after a cut": (tracker, "_ALIKE_ACROSS_CUT", math.inf),
}
CROWDS: Switches = {
    "masking neighbours": (tracker, "apart", lambda picture, *_: picture),
    "masking those who hide somebody": (tracker, "without", lambda picture, _: picture),
    "masking the known in a search": (search, "without", lambda picture, _: picture),
    "order in depth": (track, "_NEARER", math.inf),
    "constant velocity": (constant_velocity, "COASTING", 0.0),
    "slower learning in a crowd": (constant_velocity, "CROWDED", constant_velocity.FREE),
}

EVERYDAY = {
    "floor/chair_to_floor": 2,
    "floor/fall_on_back": 1,
    "floor/lie_on_back": 1,
    "floor/stand_to_lying": 1,
    "moving/run_with_cut": 1,
    "far/juggle_padded": 1,
}
"""The hard clips, each of one person, and how many people are asked for."""
RENDERS = "cartwheel", "fall"
FRAMES = 180


class Ablation:
    """The networks' answers are kept for each clip, so a heuristic costs time only where it matters."""

    def __init__(self, switches: Switches) -> None:
        self.switches: Switches = {NOTHING: (tracker, "RIVAL", tracker.RIVAL)} | switches
        self.runs = Counter[str]()

    def track(self, frames: Iterable[Frame], people: int = 1, cameras: int = 1) -> Clips:
        frames, clips, answers = list(frames), {}, dict[object, Any]()
        for name, switch in self.switches.items():
            with (
                patch.object(*switch),
                self._remembering(BodyNetwork, name, answers),
                self._remembering(Detector, name, answers),
            ):
                clips[name] = list(map(make_landmarker(LandmarkSettings(people=people), cameras), frames))
        return clips

    def each(self, score: Callable[..., Any], *views: Clips) -> dict[str, Any]:
        """The score of the views' landmarks without each heuristic. The same landmarks are scored once."""
        scores, known = {}, dict[bytes, Any]()
        for name in self.switches:
            clips = [view[name] for view in views]
            people = (person for clip in clips for view in clip for person in view.people)
            key = b"".join((person.pixels + person.track).tobytes() for person in people)
            scores[name] = known[key] = known[key] if key in known else score(*clips)
        return scores

    def _remembering(
        self, network: Any, name: str, answers: dict[object, Any]
    ) -> AbstractContextManager[Any]:
        run = network.__call__

        def remembered(instance: object, picture: Any, *where: Any) -> Any:
            self.runs[name] += 1
            plain, bands = getattr(picture, "picture", picture), getattr(picture, "bands", ())
            key = id(plain), pickle.dumps([where, [(person.pixels, *rest) for person, *rest in bands]])
            if key not in answers:
                answers[key] = run(instance, picture, *where)
            return answers[key]

        return patch.object(network, "__call__", remembered)


def frames_of(video: Path) -> Iterator[Frame]:
    with closing(open_source(str(video), SourceSettings(), video.stem)) as source:
        yield from islice(source.frames(), FRAMES)


def error(reference: Path, rig: Rig | None = None, people: int = 1) -> Callable[..., float]:
    """Scores clips in millimetres. One camera's take is aligned at the hips."""
    scorer = runpy.run_path(str(TOOLS / "score.py"))["score"]

    def score(*clips: list[Landmarks]) -> float:
        fusion = Fusion(FusionSettings(people=people), rig and rig.paired([clip[0].camera for clip in clips]))
        views = sorted((view for clip in clips for view in clip), key=lambda view: view.stamp)
        with scratch() as folder:
            with joint_csv(folder / "take.csv") as output:
                for poses in fuse_clips(fusion, views):
                    output.write(poses)
            return float(scorer(folder / "take.csv", reference, "none" if rig else "root")["error_mm"])

    return score


def studio(ablation: Ablation, name: str, people: int, others: Sequence[str]) -> Cases:
    """The first camera, paired with each of the others."""
    folder = DATA / f"pose2sim-{name}"
    score = error(STUDIO / "reference.csv", read_rig(folder / "rig.toml"), people)
    videos = [folder / "videos" / f"{camera}.mp4" for camera in ("cam01", *others)]
    first, *rest = (ablation.track(frames_of(video), people, cameras=2) for video in videos)
    return [ablation.each(score, first, other) for other in rest]


def lone(ablation: Ablation, folders: Iterable[Path], truth: str) -> Cases:
    return [ablation.each(error(f / truth), ablation.track(frames_of(f / "video.mp4"))) for f in folders]


def faults(clip: list[Landmarks]) -> int:
    """In a clip of one person: the frames that do not show exactly the first track."""
    return sum([person.track for person in view.people] != [0] for view in clip)


def crossing_faults(ablation: Ablation, kind: str) -> dict[str, float]:
    """Exchanges of ids and ids too many, with two cameras and with one."""
    crossing = cached(f"crossing-{kind}-15", lambda: crossings.film(kind, 20, alike=True, rate=15))
    people = len(crossing.truth[0])

    def score(*clips: list[Landmarks]) -> int:
        verdicts = crossings.judge(crossing, clips, crossings.RIG), crossings.judge(crossing, clips[:1], None)
        return sum(verdict.exchanges + abs(verdict.ids - people) for verdict in verdicts)

    return ablation.each(score, *(ablation.track(frames, people, 2) for frames in crossing.frames))


def following(ablation: Ablation) -> dict[str, Cases]:
    opencap = [DATA / "opencap" / motion for motion in ("squat", "walk")]
    return {
        "pose2sim 1+2 and 1+4, mm": studio(ablation, "single", 1, ["cam02", "cam04"]),
        "opencap, mm": lone(ablation, opencap, "reference.csv"),
    }


def recovery(ablation: Ablation) -> dict[str, Cases]:
    renders = [one_camera.floor_work(p, 0) for p in one_camera.FLOOR_WORK if p.name.startswith(RENDERS)]
    videos = {DATA / "everyday" / f"{clip}.mp4": people for clip, people in EVERYDAY.items()}
    clips = (ablation.track(frames_of(video), people) for video, people in videos.items())
    return {
        "everyday frames lost or wrong": [ablation.each(faults, clip) for clip in clips],
        "rendered floor work, mm": lone(ablation, renders, "truth.csv"),
    }


def crowds(ablation: Ablation) -> dict[str, Cases]:
    return {
        "pose2sim with two people, 1+4, mm": studio(ablation, "multi", 2, ["cam04"]),
        "id faults in crossings": [crossing_faults(ablation, kind) for kind in crossings.KINDS],
    }


def main() -> None:
    need(DATA)
    for switches, measure in (FOLLOWING, following), (RECOVERY, recovery), (CROWDS, crowds):
        if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
            columns = measure(ablation := Ablation(switches))
            totals = [(mean if title.endswith("mm") else sum, cases) for title, cases in columns.items()]
            rows = (
                [name, *(total(case[name] for case in cases) for total, cases in totals), ablation.runs[name]]
                for name in ablation.switches
            )
            print_table(measure.__name__.title(), ["switched off", *columns, "network runs"], rows)


if __name__ == "__main__":
    main()
