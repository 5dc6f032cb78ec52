"""Finds the files of an image sequence, in a folder or by a pattern, and tells each one's frame index."""

import logging
import os
import re
from collections import defaultdict
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median_low

from pose_core.errors import PoseError
from pose_core.io.files import is_folder

log = logging.getLogger(__name__)

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
PLACEHOLDER = re.compile(r"(%\d*d|\*)")
MAX_GAP = 300
"""Frames. A longer jump in the numbers is a new numbering, so it counts as no gap."""


def is_sequence(path: Path) -> bool:
    """Whether it is a folder, an image, or a pattern such as `frames/%04d.jpg` or `frames/*.jpg`."""
    return is_folder(path) or path.suffix.lower() in SUFFIXES


def is_pattern(path: Path) -> bool:
    return is_sequence(path) and bool(PLACEHOLDER.search(path.name)) and not os.path.exists(path)  # noqa: PTH110


def pictures_in(folder: Path) -> list[Path]:
    """In natural order, in which 9 comes before 10. Hidden files are left out."""
    paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES]
    return sorted(paths, key=lambda path: (_numbers(path), path.name))


def sequence_files(path: Path) -> list[Path]:
    """The images of a path for which `is_sequence` holds, in order. Raises PoseError if there are none."""
    if not is_pattern(path):
        return _main_series(path) if path.is_dir() else [path]
    parts = PLACEHOLDER.split(path.name)
    wildcards = {part: ".*" if part == "*" else r"\d+" for part in parts[1::2]}
    pattern = "".join(wildcards.get(part) or re.escape(part) for part in parts)
    if files := [file for file in pictures_in(path.parent) if re.fullmatch(pattern, file.name)]:
        return files
    raise PoseError(f"No picture matches {path}. Check the folder, and write %04d where the number stands.")


def frame_indices(files: list[Path]) -> list[int]:
    """Each file's index from zero. Missing files leave a gap, which is counted in the numbers' usual step."""
    varying = _varying_numbers(files)
    steps = [after - before for before, after in pairwise(varying[0])] if len(varying) == 1 else []
    if not steps or not (usual := median_low(steps)):
        return list(range(len(files)))
    counts = (round(step / usual) for step in steps)
    return list(accumulate((count if 1 <= count <= MAX_GAP else 1 for count in counts), initial=0))


def _main_series(folder: Path) -> list[Path]:
    """The images whose names differ only in their numbers. Others, such as a preview, are left out."""
    pictures, by_form = pictures_in(folder), defaultdict(list)
    for path in pictures:
        if _numbers(path):
            by_form[re.sub(r"\d+", "0", path.stem)].append(path)
    if not by_form:
        raise PoseError(
            f"{folder} is a folder with no numbered pictures ({', '.join(SUFFIXES)}). "
            "Name the videos in it, or each camera's own folder of pictures."
        )
    files, *others = sorted(by_form.values(), key=len, reverse=True)
    # In two series of one form, such as cam1_001 and cam2_001, or 001.jpg and 001.png, numbers come twice.
    numbers = (_varying_numbers(files) or [(0,)])[-1]
    if 1.5 * len(set(numbers)) < len(files) or (others and 2 * len(others[0]) > len(files)):
        example = re.sub(r"\d+(?=\D*$)", lambda digits: f"%0{len(digits[0])}d", files[0].name)
        raise PoseError(
            f"{folder} holds more than one series of pictures. Choose one with a pattern, "
            f"such as {folder / example}."
        )
    if strays := sorted(set(pictures) - set(files)):
        log.warning(
            "Pictures named unlike %s are left out: %d, such as %s.", files[0], len(strays), strays[0].name
        )
    return files


def _numbers(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", path.stem)]


def _varying_numbers(files: list[Path]) -> list[tuple[int, ...]]:
    """For each number in the names that is not always the same, its value in every file."""
    return [column for column in zip(*map(_numbers, files), strict=False) if len(set(column)) > 1]
