"""The whole command's CPU time on 20 s of video, over stock MediaPipe's."""

import sys
from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path

import av

from bench.harness import (
    DATA,
    POSE,
    REFERENCE,
    STOCK,
    STUDIO,
    Command,
    Rows,
    beside,
    cached_folder,
    measure,
    need,
    print_table,
    scratch,
    studio_videos,
)
from bench.inputs.clips import name_of, to_and_fro
from bench.race import once
from bench.shortcuts import SHOOTS, filmed
from pose_estimation.detection.mediapipe.models import FACE_BUNDLE, load_model

SECONDS = 20
EVERYDAY = ("desk/sign_book", "floor/yoga_lunge", "moving/shuttle_run")
_MOST_FRAMES = 150
_WITHOUT_FP16 = """
from pose_app.cli import main
from pose_estimation.detection.litert.graph import Graph
from pose_estimation.detection.mediapipe import prepared
cut = Graph.cut
Graph.cut = lambda graph, inputs, outputs, fp16: cut(graph, inputs, outputs, False)
prepared._RECIPE = f"{prepared._RECIPE}-fp32"
main()
"""


def lengthened(video: Path) -> Path:
    """The clip played forwards and backwards in turn, at its own rate of frames and of bits."""
    return cached_folder(f"speed-{name_of(video)}", partial(_lengthen, video)) / video.name


def _lengthen(video: Path, folder: Path) -> None:
    with closing(av.open(str(video))) as clip, av.open(str(folder / video.name), "w") as target:
        source = clip.streams.video[0]
        rate = round(source.guessed_rate or 30)
        stream = target.add_stream("libx264", rate, {"preset": "veryfast"})
        stream.width, stream.height, stream.bit_rate = source.width, source.height, source.bit_rate
        for index, frame in enumerate(
            to_and_fro(list(islice(clip.decode(source), _MOST_FRAMES)), SECONDS * rate)
        ):
            frame.pts, frame.time_base, frame.pict_type = (
                index,
                Fraction(1, rate),
                av.video.frame.PictureType.NONE,
            )
            target.mux(stream.encode(frame))
        target.mux(stream.encode())


def rows(folder: Path) -> Rows:
    def job(name: str, inputs: Command, parts: Sequence[str] = (), ours: Command = (POSE,)) -> list[object]:
        """Stock has no `--face`, but its Holistic finds the face's mesh beside the hands."""
        command = [*ours, "track", *parts, "-o", folder / "take.csv"]
        measure([*command, inputs[0], "--end", "0.5"])  # prepares the models, if this is the first run
        stock = once(*STOCK, *inputs, *parts[:1], "-o", folder / "stock.csv").cpu
        cpu = measure([*command, *inputs]).cpu
        return [name, beside(cpu, stock), cpu / stock]

    def two_views(videos: Sequence[Path], rig: Path) -> Command:
        return [*map(lengthened, videos), "--rig", rig]

    calm = two_views(studio_videos("14"), STUDIO / "rig.toml")
    kick, dance = (
        two_views(sorted(each.glob("*.mp4")), each / "rig.toml")
        for each in (filmed(SHOOTS["kick"]), filmed(SHOOTS["dance"]))
    )
    yield job("two views, calm real footage", calm)
    yield job("two views, a noisy kick", kick)
    yield job("two views, a noisy dance", dance)
    for name in EVERYDAY:
        yield job(f"one view, {name}", [lengthened(DATA / "everyday" / f"{name}.mp4")])
    yield job("body, hands and face, on the dance", dance, ["--hands", "--face"])
    for name, inputs in (("calm real footage", calm), ("the dance", dance)):
        yield job(f"no fp16, {name}", inputs, ours=[sys.executable, "-c", _WITHOUT_FP16])


def main() -> None:
    need(DATA, REFERENCE)
    load_model(FACE_BUNDLE)
    with scratch() as folder:
        print_table("POSE (stock)", ["job", "CPU, s", "ratio"], rows(folder))


if __name__ == "__main__":
    main()
