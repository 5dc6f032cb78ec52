"""Who gets an output that carries one person, such as a VMC receiver or a hand's topic."""

from dataclasses import dataclass

from pose_core.pose import Poses

RESERVED = 5.0
"""Seconds for which a lost person's seat is kept from those who were there with them."""


@dataclass(frozen=True)
class _Seat:
    person: int
    stamp: float
    company: frozenset[int]
    """Everybody who was there then. Anybody else may be the same person under a new id."""


class PersonSelector:
    """People sit down in the order in which they come, and never change seats."""

    def __init__(self, count: int = 1) -> None:
        self._seats: list[_Seat | None] = [None] * count

    def __call__(self, poses: Poses) -> list[int | None]:
        """The id in each seat, or None where it is empty or its person is not there."""
        now, present = poses.stamp, frozenset(pose.person for pose in poses.people)
        seats = self._seats
        for person in (pose.person for pose in poses.people):
            own = [i for i, seat in enumerate(seats) if seat and seat.person == person]
            gone = [(i, seat) for i, seat in enumerate(seats) if not (seat and seat.person in present)]
            empty = [i for i, seat in gone if not seat or abs(now - seat.stamp) > RESERVED]
            inherited = [i for i, seat in gone if seat and person not in seat.company]
            for index in (own or empty or inherited)[:1]:
                seats[index] = _Seat(person, now, present)
        return [seat.person if seat and seat.person in present else None for seat in seats]
