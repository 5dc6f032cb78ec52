"""Which clips, bodies and motions tracking may be tuned to, and which it may not. Move nothing between them.

Every real clip in `../shared/data` belongs to the first part, so no figure on real footage is held out.
"""

from dataclasses import dataclass
from pathlib import Path

from bench.harness import DATA


@dataclass(frozen=True)
class Part:
    bodies: tuple[Path | None, ...]
    """None is the default avatar."""
    motions: tuple[Path, ...]


def _motions(folder: str, names: str) -> tuple[Path, ...]:
    return tuple(DATA / folder / f"{name}.bvh" for name in names.split())


TUNED = Part(
    (None, DATA / "avatars/valid_AIAN_F_1_Casual.glb", DATA / "avatars/mesh2motion_human_male.glb"),
    _motions(
        "bvh",
        "cmu_12_01_walk cmu_10_02_kick_daz cmu_05_20_dance_daz cmu_14_14_exercise cmu_01_01_jumps_turns "
        "fair_wave_hello rokoko_jesse_dance",
    ),
)
HELD_OUT = Part(
    (DATA / "everyday/avatars/rocketbox_male_08_arkit.glb",),
    _motions("motion-corpus/bvh", "cartwheel-49_06 chair-113_15 get-up-113_08 lie-down-113_08 yoga-144_30"),
)
"""The prior was not trained on these motions. They are harder than the others, with work on the floor."""
