"""The keys and values of a file that a user wrote, checked as they are read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.io.suggestions import find


@dataclass(frozen=True)
class Table:
    """Keys and values from a file, whose errors say where they are."""

    where: str
    """Such as "rig.toml, camera left"."""
    values: Mapping[str, Any]

    def error(self, key: str, expected: str) -> PoseError:
        found = f"is {self.values[key]!r:.80}" if key in self.values else "is missing"
        return PoseError(f"{self.where}: {key} {found}; it must be {expected}.")

    def check_keys(self, known: Collection[str]) -> None:
        """For a format that is POSE's alone."""
        for key in self.values:
            find(key, known, "key", f"{self.where}: the format")

    def check_spelling(self, *optional: str) -> None:
        """Other tools' keys are passed over, but a misspelt optional key must not be lost unnoticed."""
        absent = [key for key in optional if key not in self.values]
        for key in self.values:
            if meant := get_close_matches(key.lower(), absent, 1, 0.8):
                raise PoseError(f"{self.where}: {key} is not known. Write {meant[0]}, or remove it.")

    def table(self, key: str) -> "Table":
        """A nested table, empty if absent."""
        values = self.values.get(key, {})
        if not isinstance(values, dict):
            raise self.error(key, "a table of keys and values")
        return Table(f"{self.where}, {key}", values)

    def numbers(self, key: str, *counts: int) -> Floats:
        """Finite numbers, flattened, as many as one of `counts`."""
        expected = "a number" if counts == (1,) else f"{' or '.join(map(str, counts))} numbers"
        try:
            numbers = np.array(self.values[key], float).ravel()
        except (KeyError, TypeError, ValueError, OverflowError):
            raise self.error(key, expected) from None
        is_flag = isinstance(self.values[key], bool)
        if is_flag or len(numbers) not in counts or not np.all(np.abs(numbers) < 1e12):
            raise self.error(key, expected)
        return numbers

    def number(self, key: str, default: float | None = None) -> float:
        if default is not None and key not in self.values:
            return default
        return float(self.numbers(key, 1)[0])

    def within(
        self, key: str, low: float, high: float, unit: str = "", default: float | None = None
    ) -> float:
        if not low <= (number := self.number(key, default)) <= high:
            raise self.error(key, f"a number from {low:g} to {high:g} {unit}".strip())
        return number

    def whole(self, key: str, low: int, high: int) -> int:
        number = self.number(key)
        if number % 1 or not low <= number <= high:
            raise self.error(key, f"a whole number from {low} to {high}")
        return int(number)

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            raise self.error(key, "true or false")
        return value

    def choice(self, key: str, choices: tuple[str, ...], default: str) -> str:
        """One of `choices`, in whatever case it is written."""
        if key not in self.values:
            return default
        for choice in choices:
            if str(self.values[key]).strip().lower() == choice.lower():
                return choice
        raise self.error(key, f"one of {', '.join(choices)}")
