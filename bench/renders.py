"""Accuracy of two cameras on recorded motions, with varied bodies and clothes, clutter and motion blur."""

from bench.accuracy import HEADER, LEGEND, means, row, score
from bench.harness import DATA, REFERENCE, Rows, need, print_table
from bench.inputs.split import HELD_OUT, TUNED, Part
from bench.shortcuts import filmed

FIRST_SEED = 203
"""Each motion gets one seed, for its body, clothes, room and cameras. Nothing is tuned to them."""


def rows(part: Part) -> Rows:
    cases = []
    for seed in range(FIRST_SEED, FIRST_SEED + len(part.motions)):
        folder = filmed(seed, part)
        cases.append(score(sorted(folder.glob("*.mp4")), folder / "truth.csv", folder / "rig.toml"))
        yield row(part.motions[seed % len(part.motions)].stem, cases[-1])
    yield row("mean", means(cases))


def main() -> None:
    need(DATA, REFERENCE)
    print_table(f"Bodies and motions that were held out: {LEGEND}", HEADER, rows(HELD_OUT))
    print_table(f"Those used in tuning, in new rooms: {LEGEND}", HEADER, rows(TUNED))


if __name__ == "__main__":
    main()
