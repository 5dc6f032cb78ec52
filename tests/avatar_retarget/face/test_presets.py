"""VRM's vowels, emotions and blinks, from ARKit's shapes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from avatar_retarget.face.presets import EMOTIONS, PRESETS, VOWELS, derive_presets
from pose_core.face import SHAPES, Face
from tests.support.avatar.vrm_files import both


def derived(shapes):
    return dict(zip(PRESETS, derive_presets(shapes), strict=False))


@pytest.mark.parametrize(
    ("preset", "shapes"),
    [
        ("aa", {"jawOpen": 0.7}),
        ("ih", both(mouthStretch=0.8)),
        ("ou", {"mouthPucker": 0.9}),
        ("ee", {"jawOpen": 0.6} | both(mouthStretch=0.8)),
        ("oh", {"jawOpen": 0.6, "mouthFunnel": 0.8}),
        ("happy", both(mouthSmile=0.9, browDown=0.6)),
        ("relaxed", both(mouthSmile=0.4)),
        ("angry", both(browDown=0.8)),
        ("sad", both(mouthFrown=0.8)),
        ("surprised", {"browInnerUp": 0.9} | both(browOuterUp=0.8)),
        ("blink", both(eyeBlink=1)),
        ("blinkLeft", {"eyeBlinkLeft": 1}),
        ("blinkRight", {"eyeBlinkRight": 1}),
    ],
)
def test_each_preset_leads_on_its_own_face(preset, shapes):
    weights = derived(Face.of(shapes).shapes)
    assert weights.pop(preset) > 0.6
    assert max(weights.values()) < 0.25


def test_a_resting_face_and_a_chewing_one_show_nothing():
    assert not derive_presets(
        np.array([Face.of({}).shapes, Face.of({"jawOpen": 0.5, "mouthClose": 0.5}).shapes])
    ).any()


@given(arrays(float, len(SHAPES), elements=st.floats(0, 1)))
def test_no_part_of_the_face_moves_further_than_one_whole_expression(shapes):
    weights = derived(shapes)
    assert min(weights.values()) >= 0
    for group in (VOWELS, EMOTIONS, ("blink", "blinkLeft"), ("blink", "blinkRight")):
        assert sum(weights[preset] for preset in group) < 1 + 1e-9
