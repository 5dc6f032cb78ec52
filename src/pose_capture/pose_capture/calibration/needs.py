"""What each camera sees, and what it still needs, before anything is solved."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from pose_capture.calibration.adjustment.initial_guess import linked_cameras
from pose_capture.calibration.targets.board_views import BoardViews
from pose_capture.calibration.targets.tag_tracker import TagTracker
from pose_core.arrays import Floats

SETTLING = 3.0
"""Seconds for which everything must lie still after a move."""


@dataclass(frozen=True, eq=False)
class Needs:
    camera: str
    tags: tuple[int, ...] = ()
    board_views: int = 0
    advice: str = ""
    """What stands in the way of calibrating; empty if nothing does."""
    outlines: tuple[Floats, ...] = ()
    """Each tag's corners (4, 2), in pixels of the picture as it comes."""

    def __str__(self) -> str:
        seen = [f"tag{'s' * (len(self.tags) > 1)} {', '.join(map(str, self.tags))}"] * bool(self.tags)
        seen += [f"the board in {self.board_views} places"] * bool(self.board_views)
        return f"Camera {self.camera} sees {' and '.join(seen) or 'no tag'}. {self.advice}".strip()


def needs(names: Sequence[str], trackers: Mapping[str, TagTracker], boards: BoardViews | None) -> list[Needs]:
    places = {name: trackers[name].stable_corners() if name in trackers else {} for name in names}
    seen: dict[str, set[Hashable]] = {name: set(places[name]) for name in names}
    for name in names:
        seen[name] |= {("board", moment) for moment in boards.moments(name)} if boards else set()
    group = linked_cameras(seen) if names else []
    result = []
    for name in names:
        views = len(boards.distinct(name)) if boards else 0
        tracker = trackers.get(name)
        if tracker is None:
            advice = "It has sent no picture yet. Check that it is connected."
        elif not (advice := _disturbance(tracker)):
            if not places[name] and not views:
                advice = _nothing_seen(boards)
            elif name not in group:
                advice = _unlinked(group, boards)
        outlines = [corners.copy() for corners in places[name].values()]
        if tracker and tracker.mirrored:
            for corners in outlines:
                corners[:, 0] = tracker.history[-1].gray.shape[1] - 1 - corners[:, 0]
        result.append(Needs(name, tuple(sorted(places[name])), views, advice, tuple(outlines)))
    return result


def _disturbance(tracker: TagTracker) -> str:
    if repeated_tags := tracker.repeated_tags():
        return f"Tag {repeated_tags[0]} is there twice. Remove one: each tag needs an id of its own."
    if tracker.history[-1].stamp < tracker.moved_at + SETTLING:
        what = f"Tag {min(tracker.moved)}" if len(tracker.moved) == 1 else "The camera or its tags"
        return f"{what} moved. Leave tags and cameras still for the last {SETTLING:g} seconds."
    if tracker.moving_tags() and not tracker.stable_corners():
        return "Its tags keep moving. Lay them down, and stand the camera on something firm."
    return ""


def _nothing_seen(boards: BoardViews | None) -> str:
    if boards:
        counting = "" if boards.board.dictionary else " (a chessboard is named by its inner corners)"
        return f"Nor has it seen the board. Hold it nearer, turn mirroring off, and check --board{counting}."
    return (
        "Lay the pages from `pose tags` on the floor within 3 m of it, or raise it or tilt it down. "
        "If it cannot see the floor, wave a board (--board)."
    )


def _unlinked(group: Sequence[str], boards: BoardViews | None) -> str:
    if boards and boards.board.symmetric:
        how = (
            "This chessboard looks the same upside down; use tags, or a board with an odd number of corners "
            "one way and an even number the other."
        )
    elif boards:
        how = "Hold the board where both see it at once."
    else:
        how = "Lay two tags where both see them."
    return f"Nothing links it to camera {' or '.join(group)}. {how}"
