"""Accuracy of two cameras on recorded motions, with varied bodies and clothes, clutter and motion blur."""

from bench.accuracy import HEADER, LEGEND, means, row, score
from bench.harness import DATA, REFERENCE, Rows, need, print_table
from bench.inputs.shoots import MOTIONS
from bench.shortcuts import filmed

SEEDS = range(203, 210)
"""One for each motion. Nothing is tuned to them."""


def rows() -> Rows:
    cases = []
    for seed in SEEDS:
        folder = filmed(seed)
        cases.append(score(sorted(folder.glob("*.mp4")), folder / "truth.csv", folder / "rig.toml"))
        yield row(MOTIONS[seed % len(MOTIONS)], cases[-1])
    yield row("mean", means(cases))


def main() -> None:
    need(DATA, REFERENCE)
    print_table(LEGEND, HEADER, rows())


if __name__ == "__main__":
    main()
