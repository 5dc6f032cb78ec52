"""Where a run's poses go. A new file format is one class, and one entry in `FORMATS`."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from avatar_retarget.settings import VmcSettings
from avatar_viz.settings import ViewerSettings
from pose_app.names import Names, listed
from pose_app.options import Options, WorldChoice
from pose_app.outputs.chosen_avatar import chosen_avatar
from pose_app.outputs.joint_csv import joint_csv
from pose_app.outputs.output import Output
from pose_app.summary import Summary
from pose_capture.sources import Source
from pose_core.errors import PoseError
from pose_core.io.files import as_path, is_folder
from pose_core.io.output_files import (
    OutputFile,
    announced,
    check_replaceable,
    check_rig_output,
    free_names,
    is_person_file,
    is_replaceable,
)
from pose_estimation.settings import LandmarkSettings
from pose_ros.bags.paths import check_new, is_one_file
from pose_ros.settings import AvatarSettings, RecordSettings

log = logging.getLogger(__name__)


def picture(file: OutputFile | None, options: Options) -> AbstractContextManager[Output]:
    """A video, or with no file a window. Only these load Panda3D."""
    if options.of(WorldChoice).world:
        from pose_app.outputs.world import world_view

        return world_view(file, options)
    from pose_app.outputs.avatar_view import avatar_view

    return avatar_view(chosen_avatar(options), file, options.of(ViewerSettings))


def motion_file(file: OutputFile, options: Options) -> AbstractContextManager[Output]:
    from pose_app.outputs import motion_files

    return motion_files.motion_file(file, options)


def report(file: OutputFile, options: Options) -> AbstractContextManager[Output]:
    from pose_app.report.output import report_file

    return report_file(file, bool(options.of(ViewerSettings).show_cameras))


def recording(file: OutputFile, options: Options) -> AbstractContextManager[Output]:
    from pose_app.outputs.bag import bag_file

    return bag_file(file, options.of(RecordSettings).record_images)


def overlay_of(clips: Sequence[Source]) -> "Opener":
    def open_overlay(file: OutputFile, _: Options) -> AbstractContextManager[Output]:
        from pose_app.overlay.output import overlay_file

        return overlay_file(file, clips)

    return open_overlay


def has_display() -> bool:
    from avatar_viz.rendering import canvas

    return canvas.has_display()


def spare_video(lack: str = "no display") -> Path:
    """A new file to take the place of a window."""
    from avatar_viz.display.video import spare_name

    path = spare_name()
    log.info("There is %s, so the picture goes to %s.", lack, path)
    return path


def with_world_video(paths: list[Path], window: bool, options: Options) -> list[Path]:
    """The world is only there to be seen, so with no window it gets a video."""
    if window or not options.of(WorldChoice).world or any(path.suffix.lower() == ".mp4" for path in paths):
        return paths
    return [*paths, spare_video("no window")]


Opener = Callable[[OutputFile, Options], AbstractContextManager[Output]]
FORMATS: dict[str, Opener] = {
    ".csv": lambda file, options: joint_csv(
        file, options.of(LandmarkSettings).hands, options.of(LandmarkSettings).face
    ),
    ".mp4": picture,
    ".mcap": recording,
    **dict.fromkeys((".bvh", ".glb", ".vrma", ".trc", ".c3d"), motion_file),
    ".html": report,
}


def output_paths(
    outputs: Names, inputs: Sequence[object], suffixes: Sequence[str], live: bool = False
) -> list[Path]:
    """Refuses, before any work is done, a file of an unknown kind or one that would destroy another.

    A `live` take is not refused where a file exists. It gets the next free name later, in `writing`.
    """
    paths = [as_path(output) for output in listed(outputs)]
    read = [as_path(str(name)) for name in inputs if name]
    for index, path in enumerate(paths):
        if any(_same_file(path, other) for other in read):
            raise PoseError(f"{path} is an input, and would be overwritten. Give the output another name.")
        if path.suffix.lower() not in suffixes:
            raise PoseError(f"Cannot tell what to write to {path}. End its name in {' or '.join(suffixes)}.")
        if not is_folder(path.parent):
            raise PoseError(f"There is no folder {path.parent} for {path.name}. Choose a folder that exists.")
        if os.path.realpath(path) in map(os.path.realpath, paths[:index]):
            raise PoseError(f"The output {path} is given twice. Give each output once.")
        for other in (*paths, *(name for name in read if not live and is_replaceable(name, path))):
            if is_person_file(other, path):
                raise PoseError(f"{other} is the name of a further person in {path}. Rename the output.")
        if live:
            continue
        if is_one_file(path):
            check_new(path)
        (check_rig_output if path.suffix.lower() == ".toml" else check_replaceable)(path)
    return paths


@contextmanager
def writing(
    summary: Summary,
    options: Options,
    live: bool = False,
    paced: bool = True,
    openers: Mapping[Path, Opener] | None = None,
) -> Iterator[list[Output]]:
    """Opens the files that `summary` lists, and at the end lists there the names that they really got.

    If the block fails, earlier files stay as they were. A VMC receiver comes last, if one is named. If
    `paced`, it holds the run back to real time. `openers` open files in place of `FORMATS`.
    """
    if options.of(AvatarSettings).avatar:
        chosen_avatar(options)  # a bad file is refused even if no output shows it
    paths = summary.outputs
    files = [OutputFile(path, live) for path in (map(announced, paths, free_names(paths)) if live else paths)]
    kinds = {file.path: FORMATS[file.path.suffix.lower()] for file in files} | dict(openers or {})
    with ExitStack() as stack:
        closers = [stack.enter_context(ExitStack()) for _ in files]
        outputs = [
            closer.enter_context(kinds[file.path](file, options))
            for closer, file in zip(closers, files, strict=True)
        ]
        if options.of(VmcSettings).vmc:
            from pose_app.outputs.vmc import Vmc

            outputs.append(stack.enter_context(closing(Vmc(options, paced))))
        for output in outputs:
            output.summary = summary
        yield outputs
        for closer in closers:  # each is finished even if another cannot be
            stack.callback(closer.close)
    summary.outputs = [path for file in files for path in (file.path, *file.further)]


def _same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:  # not there yet, or no file at all
        return False
