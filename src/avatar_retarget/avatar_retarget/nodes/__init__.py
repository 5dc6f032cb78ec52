"""The executables of avatar_retarget. Each loads its node only when it runs."""

from functools import partial

from pose_ros.nodes.process import run

run_retarget = partial(run, "avatar_retarget.nodes.retarget:RetargetNode")
run_vmc = partial(run, "avatar_retarget.nodes.vmc:VmcNode")
