"""Writes `docs/benchmarks.md` and the README's table from `bench/results.md`, so that no figure is copied."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bench.harness import CHECKOUT
from bench.results import number, of_other_code, read_sections, tables

_README_TABLE = re.compile(r"(?<=## How well it works\n\n)(?:\|.*\n)+")


def at_most(cell: str, limit: float) -> str:
    """The figure, in bold if it misses its target, and the target in a column of its own."""
    return f"{cell if float(number(cell)) <= limit else f'**{cell}**'} | ≤ {limit:g}"


def at_least(cell: str, limit: float) -> str:
    return f"{cell if float(number(cell)) >= limit else f'**{cell}**'} | ≥ {limit:g}"


def pages() -> dict[Path, str]:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(
        loader=loader, undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True
    )
    templates.filters |= {"number": number, "at_most": at_most, "at_least": at_least}
    sections = read_sections()
    results = {name: tables(text) for name, text in sections.items()}
    older = of_other_code(sections, than="speed")
    page, headline = (
        templates.get_template(f"{name}.md").render(results, older=older) for name in ("benchmarks", "readme")
    )
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    return {
        CHECKOUT / "docs/benchmarks.md": page,
        CHECKOUT / "README.md": _README_TABLE.sub(lambda _: headline, readme),
    }


def write_pages() -> None:
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
