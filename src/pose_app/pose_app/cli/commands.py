"""The commands: each is a few options, and one call of the Python API."""

from pathlib import Path
from typing import Annotated, Any

import typer

import pose_app
from pose_app import options
from pose_app.cli import episodes, hand, robot
from pose_app.cli.stage_options import with_settings
from pose_capture.calibration.settings import PrintSettings

# Plain help is the same in every terminal, and appears in half the time.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.add_typer(hand.app, name="hand")

_OUTPUTS = typer.Option(
    "--output",
    "-o",
    metavar="FILE",
    help="A file to write: .csv, .bvh, .trc, .c3d or .mcap for the person, .mp4, .glb or .vrma for the "
    "avatar, .html for a report. Repeats.",
)
Outputs = Annotated[list[Path] | None, _OUTPUTS]
RigFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Where the cameras stand, from `pose calibrate`.")
]
SaveRig = Annotated[
    Path | None, typer.Option(metavar="FILE", help="At the end, save the rig that the cameras found.")
]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("POSE", version("pose-mocap"))
        raise typer.Exit


@app.callback()
def pose(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Markerless motion capture from ordinary webcams. Start with `pose demo`."""
    from pose_app.cli.terminal import session

    context.with_resource(session())


@app.command(short_help="See it work, with no camera.")
@with_settings(options.DEMO)
def demo(
    output: Outputs = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="NUMBER", help="Stop after this much of the performance.")
    ] = None,
    **settings: Any,
) -> None:
    """Virtual cameras film a performer and calibrate themselves, and their pictures drive the avatar.

    Opens a window, or writes a video where there is no display.
    """
    from pose_app.cli.terminal import progress_bar

    with progress_bar("Filming and tracking") as report:
        summary = pose_app.demo(output or (), seconds=seconds, on_progress=report, **settings)
    print(summary)


@app.command(short_help="Drive the avatar from webcams or streams.")
@with_settings(options.LIVE)
def live(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="Webcams (a number from `pose doctor`, a path or an id), URLs, videos or bags.",
        ),
    ] = None,
    output: Outputs = None,
    rig: RigFile = None,
    save_rig: SaveRig = None,
    window: Annotated[bool, typer.Option(help="Show the avatar in a window.")] = True,
    **settings: Any,
) -> None:
    """Track live, with the first webcam unless sources are named. Videos play at their own pace.

    Several cameras with no --rig calibrate themselves: from the pages of `pose tags` if they lie on the
    floor, or else from the person, who walks a circle.
    Ctrl-C ends the session and keeps what was recorded. A file that exists is never replaced: the take gets
    the next free name.
    """
    print(pose_app.live(sources or (), output or (), rig=rig, save_rig=save_rig, window=window, **settings))


@app.command(short_help="Turn videos into joint positions, or a video of the avatar.")
@with_settings(options.TRACK)
def track(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE",
            help="For each camera a video, or a folder or pattern (frames/%04d.jpg) of pictures; or a bag.",
        ),
    ],
    output: Outputs = None,
    rig: RigFile = None,
    save_rig: SaveRig = None,
    overlay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An .mp4 of the cameras' own pictures, with the skeleton on them."),
    ] = None,
    each: Annotated[
        bool,
        typer.Option("--each", help="Take each source by itself. Its name goes before each output's name."),
    ] = False,
    **settings: Any,
) -> None:
    """Track every frame of one video, or of several that show the same performance.

    Several videos may start up to 30 s apart: they are brought into step. With no --rig, their cameras are
    placed from the tags in view, or else from the person. Time in the outputs is the first video's.
    """
    from pose_app.cli.terminal import progress_bar

    if not (output or overlay or save_rig or settings.get("vmc")):
        raise typer.BadParameter("name a file to write, or a receiver with --vmc.", param_hint="--output")
    with progress_bar("Tracking") as report:
        result = (pose_app.track_each if each else pose_app.track)(
            sources, output or (), rig=rig, save_rig=save_rig, overlay=overlay, on_progress=report, **settings
        )
    if isinstance(result, dict):
        from pose_app.cli.verdict_table import print_verdicts

        print_verdicts(result)
    else:
        print(result)


@app.command(short_help="Show a take, or convert it.")
@with_settings(options.PLAY_TAKE)
def play(
    take: Annotated[Path, typer.Argument(metavar="TAKE", help="A BVH file, or a bag of poses.")],
    output: Outputs = None,
    **settings: Any,
) -> None:
    """Play a take on the avatar in a window, write it in another format, or send it with --vmc.

    The window closes at the take's end, unless you have used a key or the pointer, or give --loop.
    """
    summary = pose_app.play(take, output or (), **settings)
    print(summary.with_doubts(f"Played {summary.frames} frames."))


@app.command(short_help="Write the pages to print for calibration.")
@with_settings([PrintSettings])
def tags(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The PDF.")] = Path(
        "tags.pdf"
    ),
    **settings: Any,
) -> None:
    """Write the tags that go on the floor, and a board to wave, as a PDF."""
    from pose_app.outputs import output_paths
    from pose_capture.calibration.targets.sheets import write_sheets

    (path,) = output_paths(output, [], [".pdf"])
    write_sheets(path, options.Options([PrintSettings], settings).of(PrintSettings))
    print(f"Wrote {path}. Print it at 100%, check its ruler, and lay the tags on the floor.")


@app.command(short_help="Find where the cameras stand, from tags or from a person.")
@with_settings(options.CALIBRATE)
def calibrate(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE", help="Webcams, URLs, videos, bags or folders of photos.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The rig file.")] = Path(
        "rig.toml"
    ),
    window: Annotated[bool, typer.Option(help="Show live cameras' pictures in a window.")] = True,
    **settings: Any,
) -> None:
    """Calibrate cameras from the tags on the floor, a waved board or, with neither, a person who walks about.

    Writes the rig file and a picture of the rig beside it. An earlier rig is kept under a numbered name.
    """
    from pose_app.cli.terminal import status_lines

    with status_lines() as show:
        calibration = pose_app.calibrate(sources, output, window=window, on_needs=show, **settings)
    print(calibration.report())


app.command(short_help="Put a take on a robot, as joint positions.")(robot.robot)
app.command(short_help="List recorded demonstrations, and write their tables.")(episodes.episodes)


@app.command(short_help="Check cameras, models, display and ROS.")
def doctor() -> None:
    """Check cameras, models, processor, display and ROS, and say what to mend."""
    from pose_app.cli.terminal import print_findings
    from pose_app.doctor import examine

    findings = examine()
    print_findings(findings)
    if any(fine is False for topic in findings.values() for fine, _ in topic):
        raise typer.Exit(1)
