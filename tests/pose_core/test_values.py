"""Types and ranges of settings, from Python and as ROS gives them."""

import array
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting
from pose_core.time_range import RangeSettings
from pose_core.values import checked, parsed
from pose_ros.settings import coerce

for file in sorted(Path(__file__).parents[2].glob("src/*/*/**/*settings.py")):
    import_module(".".join(file.relative_to(Path(__file__).parents[2]).with_suffix("").parts[2:]))
for module in ("pose_app.options", "pose_bringup.graphs", "pose_bringup.replay", "pose_bringup.world"):
    import_module(module)

WRONG = {
    type(None): ["no", 0],
    bool: ["no", "true", 0, 1.0, None, [True]],
    int: [True, np.True_, "2", 1.5, np.nan, 10**30, None, [1]],
    float: [True, "1.8", np.nan, np.float32("inf"), 10**400, 1j, None, np.ones(2)],
    str: [True, 1, 1.5, None, b"a", "a\0", ["a"]],
    "time": [True, None, b"a", "a\0", ["a"]],
    tuple: [True, 1.5, None, b"a", [None], [["a"]], {"a": "b"}],
}


def subclasses(kind):
    return [found for child in kind.__subclasses__() for found in (child, *subclasses(child))]


@pytest.mark.parametrize("kind", subclasses(Settings), ids=lambda kind: kind.__name__)
def test_every_setting_refuses_a_wrong_type_by_name(kind):
    for name, default, _ in kind.describe():
        for value in WRONG["time" if kind is RangeSettings else type(default)]:
            with pytest.raises(PoseError, match=f"^{name} is {re.escape(repr(value)[:80])}; (give|choose)"):
                kind(**{name: value})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.True_, True),
        (np.int64(2), 2),
        (2.0, 2),
        (2, 2.0),
        (np.float32(1.5), 1.5),
        (np.array(1.5), 1.5),
        (np.str_("a"), "a"),
        (Path("a.glb"), "a.glb"),
        ("left", ("left",)),
        (0, ("0",)),
        ([Path("a"), np.int8(1), ""], ("a", "1", "")),
        (np.array(["a", "b"]), ("a", "b")),
    ],
)
def test_a_value_of_a_related_type_becomes_a_plain_one(value, expected):
    assert repr(checked("x", value, type(expected))) == repr(expected)


@given(st.booleans() | st.integers(-(2**62), 2**62) | st.floats(-1e18, 1e18))
def test_a_value_survives_being_written_as_text(value):
    assert checked("x", parsed(str(value), type(value)), type(value)) == value


@given(
    st.recursive(
        st.booleans() | st.integers() | st.floats() | st.text() | st.binary(), st.lists, max_leaves=3
    ),
    st.sampled_from([False, 0, 0.0, "", ()]),
)
def test_any_ros_value_gives_the_declared_type_or_an_error(value, default):
    try:
        assert type(coerce("x", value, default)) is type(default)
    except PoseError as error:
        assert str(error).startswith("x is ")


@pytest.mark.parametrize(
    ("value", "default"),
    [
        ("nan", 0.0),
        ("inf", 0.0),
        (True, 0.0),
        ("1,8", 0.0),
        ("2.5", 0),
        ("no", False),
        (2, False),
        (True, ""),
    ],
)
def test_a_ros_value_of_a_wrong_type_is_refused(value, default):
    with pytest.raises(PoseError, match=r"^x is .*; give"):
        coerce("x", value, default)


def test_an_integer_array_from_a_ros_message_is_a_list_of_names():
    assert coerce("mirror", array.array("q", [0, 2]), ()) == ("0", "2")


def test_a_switch_may_be_left_unset():
    @dataclass(frozen=True)
    class Lamp(Settings):
        lit: bool | None = setting(None, "Light it.")

    assert [Lamp().lit, Lamp(None).lit, Lamp(np.False_).lit] == [None, None, False]
    assert [coerce("lit", value, None) for value in ("auto", "true", False)] == [None, True, False]
