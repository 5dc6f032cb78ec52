"""What it means for the graph when one of its nodes exits."""

from pose_bringup.node import Node
from pose_core.errors import PoseError
from pose_ros.settings import BAD_INPUT

RESPAWN_DELAY = 0.5
MAX_FAULTS = 5
FAULT_WINDOW = 60.0
_UNCAUGHT_EXCEPTION = 1


class RespawnPolicy:
    """One node's exits. A node that crashes or is killed comes back, unless that cannot help."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._faults: list[float] = []
        self._respawned = False

    def respawn(self, status: int, now: float) -> bool:
        """False if the launch is over. Raises PoseError if it has failed."""
        # A camera that was there before its node was respawned is only unplugged, and may come back.
        if status == BAD_INPUT and not (self._respawned and self._node.sends_images):
            raise PoseError(f"{self._node.name} cannot run; its last line above says why.")
        if status == _UNCAUGHT_EXCEPTION:
            self._faults = [*(fault for fault in self._faults if now - fault < FAULT_WINDOW), now]
            if len(self._faults) >= MAX_FAULTS:
                raise PoseError(f"{self._node.name} keeps failing; its traceback above says where.")
        self._respawned = True
        return not (status == 0 and self._node.ends_launch)
