"""What the readers of all text files share."""

import cv2
import numpy as np
import pytest

from pose_core.errors import PoseError
from pose_core.io.image_files import stated_size
from pose_core.io.text_files import read_toml
from pose_core.io.yaml_file import read_yaml


def written(folder, text):
    (folder / "file").write_text(text, encoding="utf-8")
    return folder / "file"


def test_yaml_values_stay_texts_and_aliases_are_followed(tmp_path):
    text = "a: &both [01, 1e-2, no]\nb: *both\nc: ~\nd: null\ne: 'null'"
    values = ["01", "1e-2", "no"]
    assert read_yaml(written(tmp_path, text), "map") == {
        "a": values,
        "b": values,
        "c": "",
        "d": "",
        "e": "null",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "a is given twice"),
        ("a: 1\n---\na: 2", "single document"),
        ("a:\n\tb: 1", "line 2.*indent with spaces"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "100,000 values",
        ),
    ],
    ids=range(4),
)
def test_yaml_that_would_lose_a_value_or_never_end_is_refused(tmp_path, text, message):
    with pytest.raises(PoseError, match=message):
        read_yaml(written(tmp_path, text), "map")


@pytest.mark.parametrize(
    ("read", "text"), [(read_yaml, "a: 1\nb:\xa02\nc: 3"), (read_toml, "a = 1\nb =\xa02")]
)
def test_a_no_break_space_is_named(tmp_path, read, text):
    with pytest.raises(PoseError, match="Line 2 has a no-break space"):
        read(written(tmp_path, text), "map")


def test_a_number_too_long_for_python_is_refused(tmp_path):
    with pytest.raises(PoseError, match="not valid TOML"):
        read_toml(written(tmp_path, "a = " + "1" * 5000), "rig file")


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp"])
def test_a_pictures_size_is_read_from_its_header(suffix):
    data = cv2.imencode(suffix, np.zeros((20, 30, 3), np.uint8))[1].tobytes()
    assert stated_size(data[:200]) == (30, 20)
    assert stated_size(data[1:]) is None
