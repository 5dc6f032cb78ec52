"""The tables of each section's last run, in `bench/results.md`, and their cells by name."""

import re
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_name("results.md")
_HEADING = "<!-- `make bench` writes this file. Do not edit it. -->\n# All results\n"
CODE = "The code's fingerprint was "


def number(cell: str, index: int = 0) -> str:
    """One of the numbers in a cell. In "5.0 / 4.1 (9.3)", the peer's is the last."""
    return re.findall(r"[-+]?\d+(?:\.\d+)?", cell)[index]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]

    def row(self, start: str) -> list[str]:
        """The last that begins so, which is the largest input. Cells are joined by ` | `."""
        found = [row for row in self.rows if " | ".join([*row, ""]).startswith(start)]
        if not found:
            raise LookupError(f"No row begins with {start!r}; the rows are {[row[0] for row in self.rows]}.")
        return found[-1]

    def cell(self, row: str, column: str | int) -> str:
        """A column's name means the first of that name."""
        return self.row(row)[self.header.index(column) if isinstance(column, str) else column]

    def most(self, column: int) -> str:
        return max((number(row[column]) for row in self.rows), key=float)

    def least(self, column: int) -> str:
        return min((number(row[column]) for row in self.rows), key=float)


def read_sections(file: Path = FILE) -> dict[str, str]:
    pieces = re.split(r"^## (\w+)\n", file.read_text(encoding="utf-8") if file.exists() else "", flags=re.M)
    return {name: text.strip() for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}


def of_other_code(sections: dict[str, str], than: str) -> list[str]:
    """The sections that did not measure the same code as this one."""
    codes = {name: text.partition(CODE)[2] for name, text in sections.items()}
    return [name for name, code in codes.items() if code != codes[than]]


def keep(section: str, text: str, file: Path = FILE) -> None:
    """Replace one section's results, and leave the others."""
    sections = sorted((read_sections(file) | {section: text}).items())
    file.write_text("\n".join([_HEADING, *(f"## {n}\n\n{each}\n" for n, each in sections)]), encoding="utf-8")


def tables(text: str) -> list[Table]:
    found = []
    for block in re.findall(r"(?:^\|.*\n)+", f"{text}\n", re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in block.splitlines())
        found.append(Table(header, rows))
    return found
