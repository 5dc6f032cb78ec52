"""`pose hand`: the studio's window, and its recorder."""

import sys
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from hand_studio.settings import HandSettings, RecordSettings
from pose_app.cli.stage_options import with_settings
from pose_app.options import Options
from pose_app.threads import on_stop_signal
from pose_core.errors import PoseError

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True, short_help="Pose and film a virtual hand, with ground truth.")
@with_settings([HandSettings])
def hand(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Option("--open", metavar="FILE", help="An animation, or any file of a recording.")
    ] = None,
    follow: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="A webcam, URL or video whose hand to follow.")
    ] = None,
    **settings: Any,
) -> None:
    """Open the hand studio, or film its hand with `pose hand record`."""
    if context.invoked_subcommand:
        if typed := [*settings, *["open"] * bool(file), *["follow"] * bool(follow)]:
            raise PoseError(f"The option for {typed[0]} stands before `record`. Put that word first.")
        return
    from hand_studio.window import open_studio

    feed = None
    if follow is not None:
        from pose_app.hand_feed import HandFeed

        feed = HandFeed(follow)
    window = open_studio(HandSettings(**settings), file, feed)
    with feed.tracking() if feed else nullcontext(), on_stop_signal(lambda _: window.quit()):
        window.run()


@app.command(short_help="Film the hand with no display.")
@with_settings([RecordSettings, HandSettings])
def record(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FOLDER/BASE", help="The start of every file's name.")
    ],
    frames: Annotated[
        int | None, typer.Option(metavar="N", help="How many frames. By default 90, or the whole animation.")
    ] = None,
    animation: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keyframes to film, in place of random gestures.")
    ] = None,
    **settings: Any,
) -> None:
    """Write BASE.camera.frame.png with its matrices (.mat) and angles (.ang), for every camera and frame.

    Also writes the keypoints as COCO JSON, a rig file and a movie for each camera. Ctrl-C keeps whole frames.
    """
    options = Options([RecordSettings, HandSettings], settings)
    from hand_studio.animation import Motion
    from hand_studio.animation_file import read_animation
    from hand_studio.improvisation import Improvisation
    from hand_studio.recording.names import checked_base
    from hand_studio.recording.recorder import Recorder
    from pose_app.cli.terminal import progress_bar

    recording, base = options.of(RecordSettings), checked_base(output)
    motion: Motion = Improvisation(options.of(HandSettings), recording.seed)
    if animation:
        keyframes = read_animation(animation)
        given = {name: settings[name] for name, _, _ in HandSettings.describe() if name in settings}
        motion = keyframes.for_hand(replace(keyframes.hand, **given))
    signals: list[int] = []
    with (
        on_stop_signal(signals.append),
        progress_bar("Recording") as report,
        closing(Recorder(base, motion, recording, frames)) as recorder,
    ):
        while not signals and recorder.step():
            report(recorder.drawn / recorder.frames)
    print(recorder.summary())
    if signals:
        sys.exit(128 + signals[0])
