"""Many takes in one run: each video is tracked by itself."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pose_app.arguments import check_arguments
from pose_app.inputs import as_rig
from pose_app.names import Name, Names, listed
from pose_app.options import TRACK, Options
from pose_app.outputs import FORMATS, output_paths
from pose_app.runs.track import track
from pose_app.summary import OnProgress, Summary
from pose_capture.sources import source_names
from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_core.rig import Rig
from pose_estimation.detection.litert.runtime import kept_loaded

log = logging.getLogger(__name__)


def track_each(
    sources: Names,
    outputs: Names = (),
    *,
    rig: Rig | Name | None = None,
    save_rig: Name | None = None,
    overlay: Name | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> dict[str, Summary | PoseError]:
    """`track` each source as a take of its own. Returns, by the take's name, its summary or its error.

    That name goes before each output's, so walk.mp4 and joints.csv give walk-joints.csv. What is wrong for
    all takes, such as a setting or an output's name, raises `PoseError` before any is tracked.
    """
    specs = listed(sources)
    if not specs:
        raise PoseError("No source was given. Name the videos to track.")
    names, inputs = source_names(specs), [*specs, rig, settings.get("avatar")]
    Options(TRACK, settings)
    as_rig(rig)
    for given, suffixes in ((outputs, list(FORMATS)), (overlay, [".mp4"]), (save_rig, [".toml"])):
        output_paths([path for name in names for path in _named(name, given)], inputs, suffixes)

    results: dict[str, Summary | PoseError] = {}

    def report(done: float) -> None:
        if on_progress:
            on_progress((len(results) + done) / len(specs))

    with kept_loaded():
        for name, spec in zip(names, specs, strict=True):
            files = {"overlay": _named(name, overlay), "save_rig": _named(name, save_rig)}
            own = settings | {key: paths[0] for key, paths in files.items() if paths}
            try:
                results[name] = check_arguments(track)(
                    spec, _named(name, outputs), rig=rig, on_progress=report, **own
                )
                log.info("%s: %s", name, results[name])
            except PoseError as error:
                results[name] = PoseError(*error.args)  # without the traceback, which holds the take
                log.warning("%s: %s", name, error)
    return results


def _named(take: str, outputs: Names | None) -> Sequence[Path]:
    paths = map(as_path, listed(() if outputs is None else outputs))
    return [path.parent / f"{take}-{path.name}" for path in paths]
