"""The printed pages, drawn by an independent PDF renderer and measured as a camera would."""

import numpy as np
import pypdfium2
import pytest

from pose_capture.calibration.settings import PrintSettings
from pose_capture.calibration.targets.board import PRINTED
from pose_capture.calibration.targets.board_detector import BoardDetector
from pose_capture.calibration.targets.sheets import write_sheets
from pose_capture.calibration.targets.tag_fit import measure_tag
from pose_capture.calibration.targets.tags import TagDetector
from pose_core.errors import PoseError

PIXELS_A_MM = 4


@pytest.mark.parametrize(("paper", "width", "size"), [("a4", 210, 0.16), ("letter", 215.9, 0.1)])
def test_tags_board_and_ruler_print_at_their_true_size(tmp_path, paper, width, size):
    write_sheets(tmp_path / "tags.pdf", PrintSettings(paper, size, count=2))
    pdf = pypdfium2.PdfDocument(tmp_path / "tags.pdf")
    *tags, board = (page.render(PIXELS_A_MM * 25.4 / 72, grayscale=True).to_numpy().squeeze() for page in pdf)
    pdf.close()
    assert (len(tags), board.shape[1]) == (2, pytest.approx(width * PIXELS_A_MM, abs=1))
    for number, page in enumerate(tags):
        (found,) = TagDetector()(page)
        corners = measure_tag([page], found.tag, found.corners).corners / PIXELS_A_MM
        assert found.tag == number
        assert np.allclose(corners[2] - corners[0], (size * 1000, -size * 1000), atol=0.3)
    corners = BoardDetector(PRINTED)(board) / PIXELS_A_MM
    assert np.allclose(corners - corners.mean(axis=0), PRINTED.points[:, :2] * (1000, -1000), atol=0.3)
    ticks = np.flatnonzero(board[-23 * PIXELS_A_MM] < 200)
    assert np.ptp(ticks) / PIXELS_A_MM == pytest.approx(150, abs=0.6)


def test_a_tag_too_large_for_the_paper_leaves_an_earlier_file_alone(tmp_path):
    (tmp_path / "tags.pdf").write_text("earlier")
    with pytest.raises(PoseError, match=r"at most 0\.16"):
        write_sheets(tmp_path / "tags.pdf", PrintSettings(tag_size=0.2))
    assert (tmp_path / "tags.pdf").read_text() == "earlier"
