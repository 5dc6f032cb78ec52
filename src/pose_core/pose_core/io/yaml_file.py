"""Reads the small YAML files that users write."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from pose_core.io.text_files import read_text, syntax_error

MAX_BYTES = 100_000
MAX_VALUES = 100_000


def read_yaml(path: Path, kind: str, largest: int = MAX_BYTES, foreign: bool = False) -> Any:
    """Returns dicts, lists and texts. `kind` and `largest` are as in `read_text`.

    A `foreign` file is another program's. It may be in OpenCV's dialect, and only its first document counts.
    """
    text = read_text(path, kind, largest)
    try:
        if foreign:  # OpenCV's first line and its escaped apostrophes are not YAML
            text = text.replace("%YAML:", "#", 1).replace("\\'", "'")
            return next(yaml.load_all(text, _TextLoader), None)
        return yaml.load(text, _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        file = f"the {kind} {path}, which is not valid YAML"
        raise syntax_error(file, error, text, "Mend it, and indent with spaces") from None


class _TextLoader(yaml.BaseLoader):
    """Leaves every value a text, since YAML 1.1 misreads 1e-2 and a link named 01. No key may repeat."""

    _values = 0

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        # An alias counts as all that it stands for: a few lines of them can stand for billions of values.
        self.constructed_objects.pop(node, None)
        self._values += 1
        if self._values > MAX_VALUES:
            raise yaml.YAMLError(f"it has over {MAX_VALUES:,} values")
        is_null = isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("null", "~")
        return "" if is_null else super().construct_object(node, deep)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        if len(mapping := super().construct_mapping(node, deep)) < len(node.value):
            keys = Counter(key.value for key, _ in node.value)
            raise yaml.YAMLError(f"{keys.most_common(1)[0][0]} is given twice")
        return mapping
