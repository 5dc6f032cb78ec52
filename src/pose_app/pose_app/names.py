"""Files and sources as callers name them: one or several, as text or as paths."""

import os
from collections.abc import Iterable

Name = str | int | os.PathLike[str]
"""A file, a URL, or a webcam's index."""
Names = Name | Iterable[Name]


def listed(names: Names) -> list[str]:
    return [str(names)] if isinstance(names, str | int | os.PathLike) else [str(name) for name in names]
