"""Greedy assignment: the cheapest pair first, and then the cheapest of those that are still free."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)
Slot = TypeVar("Slot", bound=Hashable)


def greedy_assignment(bids: Iterable[tuple[float, Item, Slot]]) -> dict[Item, Slot]:
    """Each bid is a cost, an item and a slot. An item gets one slot at most, and a slot one item."""
    chosen: dict[Item, Slot] = {}
    for _, item, slot in sorted(bids, key=lambda bid: bid[0]):
        if item not in chosen and slot not in chosen.values():
            chosen[item] = slot
    return chosen
