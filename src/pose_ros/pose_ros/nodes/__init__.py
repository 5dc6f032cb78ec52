"""What all of POSE's nodes share, and the executables of pose_ros. Each loads its node only when it runs."""

from functools import partial

from pose_ros.nodes.process import run

run_container = partial(run, "pose_ros.nodes.composition.container:Container")
run_gateway = partial(run, "pose_ros.nodes.gateway:GatewayNode")
run_humans = partial(run, "pose_ros.nodes.humans:HumansNode")
run_player = partial(run, "pose_ros.nodes.player:PlayerNode")
run_recorder = partial(run, "pose_ros.nodes.recorder:RecorderNode")
