"""Fills the page's template. Jinja escapes every name that it is given."""

import base64
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

import jinja2
import numpy as np

from avatar_retarget.motion_files.recording import Recording
from pose_app.biomechanics.gait import Gait
from pose_app.report.data import page_data
from pose_app.report.measures import ANGLES, Measures, Sample
from pose_app.summary import Summary
from pose_app.verdict import wording
from pose_core.humanoid import SIDES
from pose_core.time_range import minutes_and_seconds

_ASSETS = Path(__file__).with_name("assets")


def write_report(
    path: Path, title: str, take: Recording[Sample], summary: Summary, pictures: Mapping[str, bytes]
) -> None:
    """`pictures` are JPEG files by camera."""
    parts = [Measures.of(take, part) for part in take.parts()]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"clock": minutes_and_seconds, "figure": _figure}
    page = templates.get_template("page.html").render(
        title=title,
        summary=summary,
        wording=wording,
        parts=parts,
        angles=[name.replace("_", " ").capitalize() for name in ANGLES],
        step_means=_step_means,
        pictures={camera: base64.b64encode(jpeg).decode() for camera, jpeg in pictures.items()},
        data=page_data(take, parts, summary),
        plotly=_plotly(),
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _plotly() -> str:
    """The library's own bundle. Its Python side is slow to import, and is not needed."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def _figure(value: float, decimals: int = 0) -> str:
    text = f"{round(float(value), decimals) + 0:.{decimals}f}" if np.isfinite(value) else "\N{EN DASH}"
    return text.replace("-", "\N{MINUS SIGN}")


def _step_means(gait: Gait, quantity: str) -> list[float]:
    """For each side, or NaN."""
    known = [(step.side, value) for step in gait.steps if np.isfinite(value := getattr(step, quantity))]
    return [float(np.mean([value for own, value in known if own == side] or np.nan)) for side in SIDES]
