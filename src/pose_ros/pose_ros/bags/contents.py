"""Prints which cameras of a bag to replay, as JSON. Launch asks this, since its Python cannot read bags."""

import json
import sys
from pathlib import Path

from pose_core.errors import PoseError
from pose_ros.bags.cameras import bag_cameras
from pose_ros.bags.reader import Bag
from pose_ros.bags.takes import BODIES, take_topics


def cameras_to_replay(bag: Bag, play: str, wanted: list[str]) -> list[str]:
    """Their names, or none if the bag's poses are to be played."""
    if play != "poses":
        try:
            return [camera.name for camera in bag_cameras(bag, wanted)]
        except PoseError:
            if play == "images" or wanted or not take_topics(bag):
                raise
    if not take_topics(bag):
        raise bag.lacks(f"{BODIES} topic", "If it has pictures, give play:=images.")
    return []


def main() -> None:
    path, play, *wanted = sys.argv[1:]
    try:
        print(json.dumps(cameras_to_replay(Bag(Path(path)), play, wanted)))
    except PoseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
