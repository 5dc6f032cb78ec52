"""Names and chat as plain text."""

import unicodedata

MAX_NAME = 24
MAX_LINE = 200
"""Characters."""

_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji need them


def plain(text: str) -> str:
    """One line, with nothing that steers a terminal or a text renderer, or that turns the text around."""
    words = ("".join(c for c in word if c.isprintable() or c in _JOINERS) for word in text.split())
    return unicodedata.normalize("NFC", " ".join(word for word in words if word.strip(_JOINERS)))
