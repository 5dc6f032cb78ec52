"""Every movement that is counted. Lengths are in the person's own arms and legs, and angles in radians."""

import math
from statistics import fmean

from avatar_world.controls.counters import Movement, Rhythm
from avatar_world.controls.measures import Measures, Side
from avatar_world.controls.trail import Trail


def _lower_hand(body: Measures) -> float:
    return min(body.left.hand[2], body.right.hand[2])


def _wingspan(body: Measures) -> float:
    """The mean, since one camera may see either arm as pointing towards it."""
    return (body.left.hand[1] + body.right.hand[1]) / 2


def _straddle(body: Measures) -> float:
    return (body.left.foot[1] + body.right.foot[1]) / 2


def _travels(trail: Trail) -> bool:
    way = math.hypot(trail.range(lambda body: body.hips[0], 1), trail.range(lambda body: body.hips[1], 1))
    return way > 0.55


def _travels_or_turns(trail: Trail) -> bool:
    turn = trail.most(lambda body: abs(math.remainder(body.heading - trail.now.heading, math.tau)), 1)
    return turn > 0.7 or _travels(trail)


def _jog(trail: Trail) -> float:
    """One camera takes some of a foot's lift for a step backwards."""
    left, right = trail.now.left, trail.now.right
    return (left.lift + 0.25 * (right.foot[0] - left.foot[0])) / 0.06


def _jump(trail: Trail) -> float:
    feet = trail.rise(lambda body: body.hips[2] - body.hips_height, 0.4)
    return min(feet / 0.11, trail.rise(lambda body: body.hips[2], 0.4) / 0.17)


def _is_no_jump(trail: Trail) -> bool:
    """A jog leaves the floor too, and so does a jumping jack."""
    return trail.most(lambda body: abs(body.left.lift), 0.3) > 0.15 or trail.most(_wingspan, 0.3) > 0.7


def _is_no_squat(trail: Trail) -> bool:
    """On a chair the weight is behind the feet."""
    return trail.most(lambda body: body.balance, 0.5) < -0.3 or abs(trail.now.left.lift) > 0.25


def _jumping_jack(trail: Trail) -> float:
    """The arms make it, but it stays short of counting unless the feet have parted."""
    arms = (_lower_hand(trail.now) + 1) / 1.2
    return min(arms, 0.5 + trail.rise(_straddle, 1) / 0.2)


def _is_no_pump(trail: Trail) -> bool:
    """Only one elbow need be bent, since the lower hand may leave the image. In a punch an elbow rises."""
    left, right = trail.now.left, trail.now.right
    is_raised = max(left.upper_arm[2], right.upper_arm[2]) > -0.25
    bend = trail.most(lambda body: max(body.left.elbow, body.right.elbow), 0.3)
    return is_raised or bend < 1.2 or _travels_or_turns(trail)


def _lean(trail: Trail) -> float:
    """With the hips out of view, the shoulders tell more than the trunk. A stoop tells less."""
    body = trail.now
    return (body.lean + body.tilt - max(body.pitch - 0.2, 0)) / 2 / 0.22


def _reach(side: Side) -> float:
    return math.hypot(*side.hand)


def _punch(trail: Trail) -> float:
    """One camera misjudges how far forward a hand is, so it goes by how fast the arm straightens."""
    fist = trail.now.left
    thrust = trail.rise(lambda body: _reach(body.left), 0.35) / 0.2
    level = min(fist.upper_arm[2] + 0.95, 0.9 - abs(fist.hand[2])) / 0.45
    return min(thrust, level, (_reach(fist) - 0.55) / 0.3, fist.hand[0] / 0.7)


def _is_no_punch(trail: Trail) -> bool:
    body = trail.now
    both_arms = trail.rise(lambda body: _reach(body.right), 0.35) > 0.2 and _reach(body.right) > 0.85
    # A fist that comes into the image seems to leap, so only what was seen makes a swing.
    swung = trail.range(lambda then: (then if then.left.hand_seen else body).left.hand[2], 0.35) > 0.6
    return both_arms or swung or (body.legs_seen and (abs(body.left.lift) > 0.3 or body.hips_height < 0.75))


def _raised_hand(trail: Trail) -> float:
    """It stays just short of counting while the hand moves, which may be the start of a wave."""
    height = trail.now.left.hand[2] / 0.45
    return height if height < 1 or trail.range(lambda body: body.left.hand[1], 0.3) < 0.2 else 0.9


def _wave(trail: Trail) -> float:
    """The forearm's sway about its own recent middle, if that is more than jitter."""
    sways = trail.values(lambda body: body.left.forearm[1], 0.35)
    return (sways[0] - fmean(sways)) / 0.06 if max(sways) - min(sways) > 0.17 else 0


def _is_no_wave(trail: Trail) -> bool:
    arm, other = trail.now.left, trail.now.right
    return arm.forearm[2] < 0 or arm.hand[2] < max(other.hand[2] + 0.2, -0.3)


MOVEMENTS = (
    Rhythm("jog", _jog, _travels_or_turns, stance="whole_body"),
    Movement("jump", _jump, _is_no_jump, unless=("jumping_jack",), stance="whole_body"),
    Movement(
        "squat",
        lambda t: (1 - t.now.hips_height) / 0.25,
        _is_no_squat,
        unless=("jump",),
        stance="whole_body",
        rest=0.5,
        returns_within=(0.6, 6),
    ),
    Movement(
        "knee_lift",
        lambda t: min(t.now.left.thigh, t.now.left.lift / 0.18),
        _travels,
        unless=("jog",),
        stance="whole_body",
        sided=True,
        hold=0.1,
    ),
    Movement("jumping_jack", _jumping_jack, stance="whole_body"),
    Rhythm(
        "pump", lambda t: (t.now.left.hand[2] - t.now.right.hand[2]) / 0.15, _is_no_pump, stance="waist_up"
    ),
    Movement(
        "press",
        lambda t: _lower_hand(t.now) / 0.55,
        lambda t: t.most(_wingspan, 0.5) > 0.85,
        stance="waist_up",
        rest=0.7,
    ),
    Movement(
        "flap", lambda t: min((_lower_hand(t.now) + 1) / 0.7, _wingspan(t.now) / 0.75), stance="waist_up"
    ),
    Movement(
        "lean",
        _lean,
        _travels_or_turns,
        unless=("knee_lift",),
        sided=True,
        rest=0.6,
        hold=0.2,
        full=2,
    ),
    Movement("punch", _punch, _is_no_punch, sided=True, rest=0.6),
    Movement(
        "raise_hand",
        _raised_hand,
        lambda t: t.now.right.hand[2] > 0.3,
        unless=("wave",),
        sided=True,
        hold=0.5,
    ),
    Rhythm("wave", _wave, _is_no_wave, sided=True, strokes=4, once=True),
)
