"""The pages to print: a tag on each, and last a ChArUco board. Lengths are metres from the bottom left."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from pose_capture.calibration.settings import PrintSettings
from pose_capture.calibration.targets.board import PRINTED
from pose_capture.calibration.targets.tag_template import MARGIN
from pose_capture.calibration.targets.tags import CELLS, tag_cells
from pose_core.arrays import Bytes
from pose_core.errors import PoseError
from pose_core.io.output_files import OutputFile

PAPERS = {"a4": (0.210, 0.297), "letter": (0.2159, 0.2794), "a3": (0.297, 0.420), "tabloid": (0.2794, 0.4318)}
MM = 0.001
LINE = 0.25 * MM
POINTS_PER_METRE = 72 / 0.0254


def write_sheets(path: Path, settings: PrintSettings) -> None:
    if path.suffix.lower() != ".pdf":
        raise PoseError(f"The pages are a PDF, so name the file {path.stem}.pdf.")
    paper = PAPERS[settings.paper]
    largest = paper[0] * CELLS / (CELLS + 2 * MARGIN)
    if settings.tag_size > largest + 1e-6:
        raise PoseError(
            f"A tag of {settings.tag_size:g} m and its white border do not fit {settings.paper} paper. "
            f"Choose larger paper, or a size of at most {int(largest / MM + 1e-6) * MM:g}."
        )
    pdf = Canvas(None, [side * POINTS_PER_METRE for side in paper], invariant=True)
    pdf.setTitle("POSE calibration targets")
    pdf.setViewerPreference("PrintScaling", "None")
    pdf.setViewerPreference("Duplex", "Simplex")
    for tag in range(settings.count):
        _tag_page(pdf, tag, settings.tag_size, paper)
    _board_page(pdf, paper)
    with OutputFile(path).writing() as draft:
        draft.write_bytes(pdf.getpdfdata())


def _tag_page(page: Canvas, tag: int, size: float, paper: tuple[float, float]) -> None:
    left, bottom = (paper[0] - size) / 2, (paper[1] - size) / 2 + 4 * MM
    _cells(page, tag_cells(tag), left, bottom, size / CELLS)
    # Everything else keeps clear of the white border, which is part of the tag.
    mark = bottom + size + size / CELLS * MARGIN + 2 * MM
    ends = [(x - LINE / 2, mark - 2 * MM, LINE, 6 * MM) for x in (left, left + size)]
    _rectangles(page, [(left, mark + MM, size, LINE), *ends])
    text_left = min(left, 25 * MM) + 2 * MM
    _text(page, text_left, mark + 12 * MM, f"Tag {tag}", 16)
    _text(
        page, text_left + 24 * MM, mark + 12 * MM, "tag36h11. Lay it flat on the floor, and leave it there."
    )
    _text(
        page,
        text_left,
        mark + 5 * MM,
        f"This edge of the black square should be {size / MM:g} mm. Give what you measure in metres: "
        f"--tag-size {size:g}",
    )
    _ruler(page, paper)
    page.showPage()


def _board_page(page: Canvas, paper: tuple[float, float]) -> None:
    steps = 8  # cells a square: a marker has six, at three quarters of the square
    width, height = PRINTED.columns * PRINTED.square, PRINTED.rows * PRINTED.square
    left, bottom = (paper[0] - width) / 2, (paper[1] - height) / 2 + 4 * MM
    cells = PRINTED.charuco().generateImage((PRINTED.columns * steps, PRINTED.rows * steps))
    _cells(page, cells, left, bottom, PRINTED.square / steps)
    _text(
        page,
        left,
        bottom + height + 12 * MM,
        "ChArUco board. Glue it to something flat, and use --board printed",
    )
    _text(
        page,
        left,
        bottom + height + 7 * MM,
        f"A square should be {PRINTED.square / MM:g} mm. If it is not, give what you measure in metres: "
        f"--board printed:{PRINTED.square:g}",
    )
    _ruler(page, paper)
    page.showPage()


def _cells(page: Canvas, cells: Bytes, left: float, bottom: float, cell: float) -> None:
    """Print the zeros of `cells`, whose first row is the top one."""
    boxes = []
    for row, values in enumerate(cells[::-1]):
        column = 0
        for white, run in groupby(values):
            length = len(list(run))
            if not white:
                boxes.append((left + column * cell, bottom + row * cell, length * cell, cell))
            column += length
    _rectangles(page, boxes)


def _ruler(page: Canvas, paper: tuple[float, float]) -> None:
    left, base = paper[0] / 2 - 75 * MM, 22 * MM
    heights = [4 if mm % 10 == 0 else 3 if mm % 5 == 0 else 1.8 for mm in range(151)]
    _rectangles(
        page, [(left + mm * MM - LINE / 2, base, LINE, height * MM) for mm, height in enumerate(heights)]
    )
    for cm in range(16):
        _text(page, left + (10 * cm - 0.7 * len(str(cm))) * MM, base - 3.5 * MM, str(cm), 7)
    _text(
        page,
        left,
        base - 9 * MM,
        "This ruler should be 15 cm long. If it is not, print at 100%, with no fitting to the page.",
    )


def _rectangles(page: Canvas, boxes: Iterable[tuple[float, float, float, float]]) -> None:
    """Each is left, bottom, width and height. They are filled as one shape, so that no seams show."""
    shape = page.beginPath()
    for box in boxes:
        shape.rect(*(length * POINTS_PER_METRE for length in box))
    page.drawPath(shape, stroke=0, fill=1, fillMode=FILL_NON_ZERO)


def _text(page: Canvas, x: float, y: float, text: str, points: float = 9) -> None:
    page.setFont("Helvetica", points)
    page.drawString(x * POINTS_PER_METRE, y * POINTS_PER_METRE, text)
