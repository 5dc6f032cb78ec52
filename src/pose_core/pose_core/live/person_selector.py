"""Chooses the person for an output that carries one person, such as a VMC receiver or a hand's topic."""

from dataclasses import dataclass

from pose_core.pose import Poses

RESERVATION_TIME = 5.0
"""Seconds for which a lost person's slot is kept from those who were there with them."""


@dataclass(frozen=True)
class _Slot:
    person: int
    stamp: float
    present: frozenset[int]
    """Everybody who was there then. Anybody else may be the same person under a new id."""


class PersonSelector:
    """Assigns people to slots in the order in which they appear. Nobody ever changes slots."""

    def __init__(self, count: int = 1) -> None:
        self._slots: list[_Slot | None] = [None] * count

    def __call__(self, poses: Poses) -> list[int | None]:
        """The id in each slot, or None where it is empty or its person is not there."""
        now, present = poses.stamp, frozenset(pose.person for pose in poses.people)
        slots = self._slots
        for person in (pose.person for pose in poses.people):
            own = [i for i, slot in enumerate(slots) if slot and slot.person == person]
            gone = [(i, slot) for i, slot in enumerate(slots) if not (slot and slot.person in present)]
            empty = [i for i, slot in gone if not slot or abs(now - slot.stamp) > RESERVATION_TIME]
            inherited = [i for i, slot in gone if slot and person not in slot.present]
            for index in (own or empty or inherited)[:1]:
                slots[index] = _Slot(person, now, present)
        return [slot.person if slot and slot.person in present else None for slot in slots]
