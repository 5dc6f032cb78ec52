"""The executables of avatar_world. Each loads its node only when it runs."""

from functools import partial

from pose_ros.nodes.process import run

run_gestures = partial(run, "avatar_world.nodes.gestures:GesturesNode")
run_room = partial(run, "avatar_world.nodes.room:RoomNode")
run_world = partial(run, "avatar_world.nodes.world:WorldNode")
