"""Postures that the corpus lacks, as joint angles in degrees, with the parts that rest on the floor.

They are rough. Inverse kinematics puts the resting parts on the floor, and every use varies the angles.
"""

from dataclasses import dataclass

Angles = dict[str, float]


@dataclass(frozen=True)
class Posture:
    angles: Angles
    """A name with no side sets both."""
    resting: str
    """Names of points, with spaces between. A name with no side means both."""
    leads_to: str
    """Names of the postures that can be reached from this one, and from which it can be reached."""
    free_arms: bool = False
    """Whether an arm may take any of `GESTURES`."""


def _arms(elevation: float, flexion: float, twist: float, elbow: float) -> Angles:
    names = "shoulder_elevation", "shoulder_flexion", "shoulder_twist", "elbow_flexion"
    return dict(zip(names, (elevation, flexion, twist, elbow), strict=True))


def _legs(
    hip: float, knee: float, ankle: float = 0, apart: float = 5, twist: float = 8, side: str = ""
) -> Angles:
    names = "hip_flexion", "knee_flexion", "ankle_flexion", "hip_abduction", "hip_twist"
    return {side + name: value for name, value in zip(names, (hip, knee, ankle, apart, twist), strict=True)}


def _trunk(pitch: float, spine: float = 0, neck: float = 0, roll: float = 0) -> Angles:
    """`roll` is about the body's long axis."""
    return {"hips_pitch": pitch, "spine_flexion": spine, "neck_flexion": neck, "hips_yaw": roll}


_DOWN, _AHEAD, _UP = _arms(-78, 0, 0, 12), _arms(0, 80, 80, 8), _arms(80, 15, 130, 12)
_BEHIND, _BENT, _FOREARMS = _arms(-70, -40, 0, 8), _arms(-50, -20, 10, 105), _arms(0, 85, 85, 88)
GESTURES = (
    _DOWN,
    _DOWN,
    _AHEAD,
    _UP,
    _arms(-72, 20, -15, 80),  # at a keyboard
    _arms(-75, 10, -25, 55),  # in the lap
    _arms(-65, 38, -5, 140),  # at the chin
    _arms(-55, 50, 15, 135),  # over the face
    _arms(-60, 20, 45, 130),  # waving, with the elbow low
    _arms(-15, 15, 90, 95),  # waving, with the elbow high
    _arms(-70, 20, -15, 120),  # signing before the chest
    _arms(-70, 25, -65, 110),  # folded
    _arms(-45, -25, -60, 95),  # on the hip
    _arms(40, 25, 110, 135),  # behind the head
    _arms(-10, 5, 0, 10),  # out to the side
)

_FEET, _TOES, _BACK = "heel foot_index", "foot_index", "hip shoulder ear"
POSTURES = {
    "stand": Posture(_trunk(0) | _legs(0, 4), _FEET, "stand squat half_squat bend chair lunge", True),
    "half_squat": Posture(_trunk(25, 5) | _legs(75, 70, 22, 12), _FEET, "squat chair", True),
    "squat": Posture(_trunk(30, 15, -20) | _legs(118, 118, 30, 18), _FEET, "crouch sit_propped", True),
    "chair": Posture(_trunk(-8, 12) | _legs(78, 88, 0, 10), _FEET, "chair chair lean", True),
    "lean": Posture(_trunk(10, 20, -15) | _legs(95, 95, 5, 10), _FEET, "lean", True),
    "bend": Posture(
        _trunk(85, 45, 10) | _legs(100, 15) | _arms(45, 60, 110, 8), _FEET, "crouch dog handstand"
    ),
    "crouch": Posture(
        _trunk(55, 25, -30) | _legs(128, 130, 25, 18) | _AHEAD, f"{_TOES} wrist", "all_fours plank"
    ),
    "lunge": Posture(
        _trunk(5) | _legs(70, 65, 0, side="left_") | _legs(-25, 25, 20, side="right_"),
        "left_heel foot_index",
        "low_lunge",
        True,
    ),
    "low_lunge": Posture(
        _trunk(8, -8) | _legs(100, 100, 8, side="left_") | _legs(-22, 65, -45, side="right_"),
        "left_heel foot_index right_knee",
        "low_lunge kneel runner",
        True,
    ),
    "runner": Posture(
        _trunk(55, 15, -20) | _legs(140, 105, 15, side="left_") | _legs(5, 40, -35, side="right_") | _AHEAD,
        "left_heel foot_index right_knee wrist",
        "dog all_fours",
    ),
    "kneel": Posture(_trunk(3) | _legs(5, 95, -45), f"knee {_TOES}", "kneel on_heels all_fours", True),
    "on_heels": Posture(_trunk(0, 8) | _legs(65, 155, -58), f"knee {_TOES}", "child all_fours", True),
    "child": Posture(
        _trunk(75, 45, 10) | _legs(138, 152, -58) | _UP, f"knee {_TOES} wrist elbow", "all_fours"
    ),
    "all_fours": Posture(
        _trunk(80, 0, -25) | _legs(85, 92, -40) | _AHEAD,
        f"knee {_TOES} wrist",
        "all_fours bird_dog plank dog knee_push_up prone",
    ),
    "bird_dog": Posture(
        _trunk(82, 0, -20) | _legs(85, 92, -40) | _legs(0, 15, -25, side="left_") | _AHEAD,
        "right_knee right_foot_index wrist",
        "",
    ),
    "knee_push_up": Posture(_trunk(62, 0, -15) | _legs(10, 55, -35) | _AHEAD, "knee wrist", "prone"),
    "dog": Posture(_trunk(135, 3) | _legs(95, 8, 30) | _UP, f"{_TOES} wrist", "plank cobra handstand"),
    "plank": Posture(
        _trunk(72, 0, -10) | _legs(5, 4, 8) | _AHEAD,
        f"{_TOES} wrist",
        "push_up push_up forearm_plank climber side_plank",
    ),
    "climber": Posture(
        _trunk(80, 10, -10) | _legs(20, 6, 8) | _legs(115, 125, -10, side="left_") | _AHEAD,
        "right_foot_index wrist",
        "",
    ),
    "push_up": Posture(_trunk(86, 0, -12) | _legs(4, 4, 5) | _BENT, f"{_TOES} wrist", "plank prone"),
    "forearm_plank": Posture(
        _trunk(84, 0, -5) | _legs(8, 4, 5) | _FOREARMS, f"{_TOES} wrist elbow", "forearm_plank sphinx"
    ),
    "side_plank": Posture(
        _trunk(70, roll=80) | _legs(3, 4, 0, 0, 0) | _arms(-10, 5, 0, 8),
        "right_heel right_foot_index right_wrist",
        "",
    ),
    "sphinx": Posture(
        _trunk(78, -30, -25) | _legs(-8, 8, -55) | _arms(-30, 60, 50, 85),
        f"hip knee {_TOES} elbow wrist",
        "prone",
    ),
    "cobra": Posture(
        _trunk(62, -35, -25) | _legs(-20, 8, -55) | _arms(-62, 35, 10, 20), f"knee {_TOES} wrist", "prone"
    ),
    "prone": Posture(
        _trunk(90, 0, -15) | _legs(0, 6, -55) | _BENT, f"hip knee shoulder {_TOES}", "prone", True
    ),
    "handstand": Posture(
        _trunk(178, -8, -30) | _legs(5, 10, -40) | _UP, "wrist", "handstand splits headstand"
    ),
    "splits": Posture(
        _trunk(172, -5, -30) | _legs(-20, 35, -40, 25) | _legs(65, 20, -40, 25, side="left_") | _UP,
        "wrist",
        "dog",
    ),
    "headstand": Posture(
        _trunk(178) | _legs(10, 15, -30) | _arms(55, 55, 70, 110), "elbow wrist", "headstand"
    ),
    "sit_propped": Posture(
        _trunk(-42, 20, 15) | _legs(92, 100, -35, 10) | _BEHIND,
        f"hip {_FEET} wrist",
        "sit_long sit_up crossed supine_bent",
    ),
    "sit_long": Posture(_trunk(-20, 25) | _legs(70, 8, -15, 10), "hip heel", "sit_long supine crossed", True),
    "crossed": Posture(_trunk(-12, 15) | _legs(85, 135, -25, 42, 55), "hip heel", "crossed", True),
    "sit_up": Posture(_trunk(-25, 35, 10) | _legs(108, 100, -35, 8), f"hip {_FEET}", "supine_bent", True),
    "supine_bent": Posture(
        _trunk(-90, 0, 5) | _legs(52, 105, -35, 8),
        f"{_BACK} {_FEET}",
        "supine_bent supine crunch bridge legs_up tucked side",
        True,
    ),
    "crunch": Posture(_trunk(-82, 35, 30) | _legs(60, 105, -35, 8), f"hip {_FEET}", "", True),
    "bridge": Posture(
        _trunk(-118, 0, 40) | _legs(0, 100, -10, 8) | _arms(-75, -25, 0, 8), f"shoulder {_FEET} wrist", ""
    ),
    "legs_up": Posture(_trunk(-92) | _legs(70, 12, -20), _BACK, "legs_up supine", True),
    "tucked": Posture(_trunk(-98, 10, 10) | _legs(110, 110, -20, 10), "hip shoulder", "legs_up", True),
    "supine": Posture(_trunk(-90) | _legs(0, 6, -25, 8, 25), f"{_BACK} heel", "supine side", True),
    "side": Posture(
        _trunk(-90, 12, 10, 85)
        | _legs(40, 55, -25, -5, 0)
        | {"right_hip_abduction": -15}
        | _arms(-30, 100, 20, 70),
        "left_hip left_shoulder left_knee left_heel left_elbow",
        "side rolled",
    ),
    "rolled": Posture(
        _trunk(-90, 5, 0, 140) | _legs(25, 35, -35, 5, 0) | _arms(-20, 40, 60, 80),
        "left_hip left_shoulder knee",
        "rolled",
    ),
}
