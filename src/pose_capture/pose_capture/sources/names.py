"""What cameras are called in rigs, topics and messages."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from pose_capture.sources.devices import webcam_device
from pose_capture.sources.numbered_files import PLACEHOLDER, is_pattern
from pose_capture.sources.urls import Address, is_url
from pose_core.io.files import as_path, is_folder

_NO_LABEL = re.compile(r"(?<![a-z])(frame|image|img)(?![a-z])", re.IGNORECASE)
"""Words in the names of images that do not tell one camera from another."""


def source_names(specs: Sequence[str]) -> list[str]:
    """A different name for each source: a file's stem, a folder's name, `webcam0`, `stream_192_168_1_20`.

    Where two would be the same, a file adds its folder and a stream its port, and failing that a number.
    On Linux a webcam is named after its device, so that its name is the same however it was chosen.
    """
    choices = [_choices(spec) for spec in specs]
    counts = Counter(name for each in choices for name in set(each))
    names: list[str] = []
    for *shorter, longest in choices:
        base = next((name for name in shorter if counts[name] == 1), longest)
        numbered = (f"{base}_{number}" if number > 1 else base for number in count(1))
        names.append(next(name for name in numbered if name not in names))
    return names


def _choices(spec: str) -> list[str]:
    """Possible names, from the shortest to the most telling."""
    if is_url(spec):
        address = Address.parse(spec)
        host, port = (address.host, address.port) if address else ("", "")
        return [_word(f"stream {host}"), _word(f"stream {host} {port}")]
    if device := webcam_device(spec):
        return [
            _word(re.sub(r"^(video)?(?=\d+$)", "webcam", Path(device).name).removesuffix("-video-index0"))
        ]
    path = Path(os.path.normpath(as_path(spec).absolute()))
    if is_pattern(path):
        if label := _NO_LABEL.sub("", PLACEHOLDER.sub("", path.stem)).strip("_-. "):
            return [label, path.parent.name, f"{path.parent.name}_{label}"]
        path = path.parent
    name = path.name if is_folder(path) else path.stem
    return [name, f"{path.parent.name}_{name}"]


def _word(text: str) -> str:
    return "_".join(re.findall(r"[A-Za-z0-9]+", text))
