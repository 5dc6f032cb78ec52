"""A folder of episodes. Each is a bag, whose folder also holds a file with its task and its outcome."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from pose_core.errors import PoseError
from pose_core.io.files import cannot_write, is_folder, replacing
from pose_core.io.tables import Table
from pose_core.io.yaml_file import read_yaml

LABEL = "episode.yaml"
DISCARDED = "discarded"
"""The subfolder to which a discarded episode moves, so that a slip of the thumb loses nothing."""
INTERRUPTED, ENDED, SUCCESS = OUTCOMES = "interrupted", "ended", "success"

COMMANDS, STATE, ENABLED = "/robot/target_states", "/joint_states", "/robot/enabled"
TRAJECTORIES, DESCRIPTION, TASK = "/robot/joint_trajectory", "/robot_description", "/episodes/task"
"""An episode's own topics have these names in its bag, whatever the namespace and the remappings."""


@dataclass(frozen=True)
class Episode:
    path: Path
    task: str
    outcome: str = INTERRUPTED
    """It stays `INTERRUPTED` if nobody ends the episode, as when its recorder is stopped or killed."""

    @classmethod
    def read(cls, path: Path) -> "Episode":
        label = Table.of(str(path / LABEL), read_yaml(path / LABEL, "episode label"))
        label.check_keys(("task", "outcome"))
        if not isinstance(task := label.values.get("task", ""), str):
            raise label.error("task", "one text")
        return cls(path, task, label.choice("outcome", OUTCOMES))

    def save(self) -> None:
        text = yaml.safe_dump(
            {"task": self.task, "outcome": self.outcome}, sort_keys=False, allow_unicode=True
        )
        try:
            with replacing(self.path / LABEL) as draft:
                draft.write_text(text, encoding="utf-8")
        except OSError as error:
            raise cannot_write(self.path, error.strerror) from None

    def discard(self) -> None:
        try:
            (folder := self.path.with_name(DISCARDED)).mkdir(exist_ok=True)
            self.path.rename(folder / self.path.name)
        except OSError as error:
            raise cannot_write(self.path.with_name(DISCARDED), error.strerror) from None


def episode_paths(folder: Path) -> list[Path]:
    """The episodes in a folder, or that folder if it is one itself."""
    if not is_folder(folder):
        raise PoseError(f"There is no folder {folder}. Name the one that was given as episodes:=.")
    if (folder / LABEL).is_file():
        return [folder]
    return sorted(label.parent for label in folder.glob(f"[!.]*/{LABEL}"))


def new_episode_path(folder: Path) -> Path:
    """Makes a folder with the next number. That of a discarded episode, or of a table, is not used again."""
    names = (path.name for path in (*folder.glob("episode_*"), *folder.glob(f"{DISCARDED}/episode_*")))
    number = max((int(found[1]) for name in names if (found := re.match(r"episode_(\d+)", name))), default=0)
    while True:
        number += 1
        try:
            (path := folder / f"episode_{number:06}").mkdir()
            return path
        except FileExistsError:  # another recorder took it just now
            continue
        except OSError as error:
            raise cannot_write(folder, error.strerror) from None
