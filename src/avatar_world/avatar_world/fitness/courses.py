"""The two courses. Lengths are in the player's own arms and legs, and angles in radians."""

from avatar_world.controls.measures import Measures, Side
from avatar_world.controls.movements import MOVEMENTS
from avatar_world.fitness.exercise import Course, Exercise, Hint

_MOVEMENTS = {movement.name: movement for movement in MOVEMENTS}


def _is_overhead(side: Side, height: float) -> bool:
    # A hand that has left the top of the image is only guessed, but its elbow tells where it went.
    return bool(side.hand[2] > height if side.hand_seen else side.arm_seen and side.upper_arm[2] > 0.2)


def hands_overhead(body: Measures, height: float = 0.5) -> bool:
    return _is_overhead(body.left, height) and _is_overhead(body.right, height)


SQUATS = Exercise(
    "Squats",
    "Sit back, as if on a chair",
    _MOVEMENTS["squat"],
    [
        Hint("Go lower", unless=lambda body: body.hips_height < 0.76),
        Hint("Keep your chest up", when=lambda body: body.pitch > 1.0),
    ],
    attempt=0.55,
)
JUMPING_JACKS = Exercise(
    "Jumping jacks",
    "Feet apart, hands overhead",
    _MOVEMENTS["jumping_jack"],
    [
        Hint("Hands over your head", unless=hands_overhead),
        Hint("Jump your feet apart", unless=lambda body: body.left.foot[1] + body.right.foot[1] > 0.33),
    ],
    attempt=0.45,
)
KNEE_LIFTS = Exercise(
    "Knee lifts",
    "Each knee up to your hips",
    _MOVEMENTS["knee_lift"],
    [
        Hint("Lift your knee higher", unless=lambda body: body.left.thigh > 1.1),
        Hint("Stand tall", when=lambda body: body.pitch > 0.55),
    ],
    attempt=0.6,
)
PUNCHES = Exercise(
    "Punches",
    "Straight ahead, left and right",
    _MOVEMENTS["punch"],
    [
        Hint("Straighten your arm", unless=lambda body: body.left.elbow < 0.85 or not body.left.hand_seen),
        Hint("Keep your other fist up", when=lambda body: body.right.hand_seen and body.right.hand[2] < -0.7),
    ],
    overlooked=1,
)
ARM_RAISES = Exercise(
    "Arm raises",
    "Both arms out to the sides",
    _MOVEMENTS["flap"],
    [
        Hint("Up to your shoulders", unless=lambda b: min(b.left.upper_arm[2], b.right.upper_arm[2]) > -0.3),
        Hint("Keep your arms straight", when=lambda body: min(body.left.elbow, body.right.elbow) > 1.1),
    ],
)
SIDE_BENDS = Exercise(
    "Side bends",
    "Bend to each side in turn",
    _MOVEMENTS["lean"],
    [Hint("Bend further", unless=lambda body: body.lean > 0.2)],
    attempt=0.62,
)
PRESSES = Exercise(
    "Presses",
    "Push both hands up high",
    _MOVEMENTS["press"],
    [Hint("Push all the way up", unless=lambda body: hands_overhead(body, 0.78))],
)

WHOLE_BODY = Course("Whole body", True, [SQUATS, JUMPING_JACKS, KNEE_LIFTS, PUNCHES])
WAIST_UP = Course("Waist up", False, [ARM_RAISES, SIDE_BENDS, PRESSES, PUNCHES])
