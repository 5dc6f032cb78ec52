"""The keys and values of a file that a user wrote, checked as they are read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from pose_core.errors import PoseError
from pose_core.io.suggestions import find
from pose_core.values import checked, parsed

if TYPE_CHECKING:  # launch files read robot maps, and must not wait for NumPy
    from pose_core.arrays import Floats


@dataclass(frozen=True)
class Table:
    """A TOML table or a YAML mapping, whose errors name the file and the key."""

    where: str
    """Such as "rig.toml, camera left"."""
    values: Mapping[str, Any]

    @classmethod
    def of(cls, where: str, values: object) -> "Table":
        """Refuses anything but a mapping, or a YAML heading with nothing under it."""
        if not (values == "" or isinstance(values, dict)):
            found = "empty" if values is None else f"{values!r:.80}"
            raise PoseError(f"{where} is {found}; it must be a table of keys and values.")
        return cls(where, values if isinstance(values, dict) else {})

    def table(self, key: str) -> "Table":
        """Returns a nested table, which is empty if the key is absent."""
        return Table.of(f"{self.where}, {key}", self.values.get(key, {}))

    def error(self, key: str, expected: str) -> PoseError:
        found = f"is {self.values[key]!r:.80}" if key in self.values else "is missing"
        return PoseError(f"{self.where}: {key} {found}; it must be {expected}.")

    def check_keys(self, known: Collection[str]) -> None:
        """Refuses unknown keys, for a format that only POSE reads."""
        for key in self.values:
            find(key, known, "key", f"{self.where}: the format")

    def check_spelling(self, *optional: str) -> None:
        """Refuses misspellings of the optional keys, for a format in which other tools have keys too."""
        absent = [key for key in optional if key not in self.values]
        for key in self.values:
            if meant := get_close_matches(key.lower(), absent, 1, 0.8):
                raise PoseError(f"{self.where}: {key} is not known. Write {meant[0]}, or remove it.")

    def number(self, key: str, default: float | None = None) -> float:
        return self._get(key, float, default)

    def within(
        self, key: str, low: float, high: float, unit: str = "", default: float | None = None
    ) -> float:
        return self._get(key, float, default, within=(low, high), unit=unit)

    def whole(self, key: str, low: int, high: int) -> int:
        return self._get(key, int, None, within=(low, high))

    def flag(self, key: str, default: bool = False) -> bool:
        return self._get(key, bool, default)

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        """One of `choices`, in upper or lower case."""
        written = str(self.values.get(key)).strip().lower()
        matching = [choice for choice in choices if choice.lower() == written]
        return matching[0] if matching else self._get(key, str, default, choices=choices)

    def names(self, key: str, expected: str, *counts: int) -> list[str]:
        """One name or a list of them. If `counts` are given, their number must be one of those."""
        value = self.values[key] or []
        names = value if isinstance(value, list) else [value]
        if not all(name and isinstance(name, str) for name in names) or (counts and len(names) not in counts):
            raise self.error(key, expected)
        return [name.strip() for name in names]

    def numbers(self, key: str, *counts: int) -> "Floats":
        """Finite numbers from nested lists, as a flat array whose length is one of `counts`."""
        import numpy as np

        try:
            items = np.array(self.values.get(key), object).ravel()
            numbers = np.array(
                [checked(key, parsed(item, float), float, within=(-1e12, 1e12)) for item in items]
            )
            if len(numbers) in counts:
                return numbers
        except (PoseError, ValueError):
            pass
        raise self.error(key, f"{' or '.join(map(str, counts))} numbers")

    def _get(self, key: str, kind: type, default: object, **limits: Any) -> Any:
        if key in self.values:
            return checked(f"{self.where}: {key}", parsed(self.values[key], kind), kind, **limits)
        if default is None:
            raise PoseError(f"{self.where}: {key} is missing. Add it.")
        return default
