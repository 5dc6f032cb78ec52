"""From pixels to physics: cameras film a kick or a throw, and the tracked avatar makes it."""

from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_retarget.retargeter import Retargeter
from avatar_viz import moves
from avatar_viz.demo_scene import demo_rig
from avatar_viz.motion import Motion
from avatar_viz.reenactment import Reenactment
from avatar_viz.score import AT_EASE, Score, arm, sided
from avatar_viz.virtual_camera import WEBCAM, VirtualCamera
from avatar_world.companion.high_five import palm
from avatar_world.layout import BALL, HANDBALLS, HOMES
from avatar_world.physics.physics import Physics
from avatar_world.planar_pose import PlanarPose
from avatar_world.settings import WorldSettings
from avatar_world.world import World
from pose_core.cameras.camera import Camera, look_at
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

AVATAR, RIG = load_avatar(), demo_rig((640, 360))


def tracked(performer, times, rig=RIG, hands=False):
    """The bodies and avatars that the pipeline makes of the cameras' pictures."""
    fusion, retarget = Fusion(FusionSettings(), rig, hands), Retargeter(AVATAR.rest, AVATAR.geometry)
    finders = [make_landmarker(LandmarkSettings(hands=hands), len(rig.cameras)) for _ in rig.cameras]
    with ExitStack() as stack:
        cameras = [stack.enter_context(closing(VirtualCamera(AVATAR, c, flaws=WEBCAM))) for c in rig.cameras]
        for time in times:
            truth = Poses(time, (performer.pose_at(time),))
            bodies = fusion([find(camera.film(truth)) for find, camera in zip(finders, cameras, strict=True)])
            yield bodies, retarget(bodies)


def test_the_virtual_performer_kicks_the_ball_into_the_goal():
    world, kick = World(AVATAR.rest, WorldSettings(companion=False)), moves.kick(AVATAR.rest)
    for bodies, avatars in tracked(kick, np.arange(0, 2.8, 1 / 30)):
        world.track(bodies, avatars)
        world(bodies.stamp)
        if bodies.stamp < kick.marks["strike"] - 0.1:
            assert not world.props.claims.any()
    assert np.linalg.norm(world.props.velocities[BALL]) > 4
    assert [world(now).goals for now in np.arange(2.8, 5.5, 0.1)][-1] == 1


def test_so_does_a_recorded_kick(shared):
    """The ball lies where the recorded foot is fastest near the ground."""
    kick = Reenactment(AVATAR, shared / "data/bvh/cmu_10_02_kick_daz.bvh")
    times = np.arange(0.5, kick.duration - 0.1, 1 / 60)
    toes = np.array([kick.pose_at(time).position("rightToes") for time in times])
    strike = np.argmax(np.linalg.norm(np.gradient(toes, axis=0), axis=1) * (toes[:, 2] < 0.2))
    physics = Physics(AVATAR.rest)
    props = physics.props
    props.positions[BALL, :2] = toes[strike, :2] + (0.1, 0)
    physics.adopt(props, np.arange(len(HOMES)) == BALL)
    for bodies, avatars in tracked(kick, times[strike] + np.arange(-1.0, 0.3, 1 / 30)):
        physics(avatars, bodies)
    for _ in range(30):
        physics.coast(0.1)
    assert physics.goals == 1


def test_before_one_webcam_a_hand_closes_on_a_ball_and_throws_it():
    score = Score(AT_EASE | sided("right", **arm(-62, 30, 0, 50, forearm_pronation=40, grip=0.1)))
    score.move(0.6, 0.8, sided("right", grip=0.9))
    score.move(1.3, 1.6, sided("right", **arm(5, 20, 70, 50, forearm_pronation=40, grip=0.9)))
    score.move(1.33, 1.45, sided("right", grip=0.1))
    webcam = replace(Camera.ideal("webcam", (960, 540)), world_from_camera=look_at((2.8, 0, 1.2), (0, 0, 1)))
    frames = list(tracked(Motion(AVATAR.rest, score, 3, {}), np.arange(60) / 30, Rig((webcam,)), hands=True))
    ball, physics, speeds = HANDBALLS[0], Physics(AVATAR.rest), []
    there = PlanarPose(complex(*(HOMES[ball] - palm(frames[15][1].people[0], "right"))[:2]), 0)
    for bodies, avatars in frames:
        props = physics(Poses(avatars.stamp, (there.carry(avatars.people[0]),)), bodies)
        assert bodies.stamp > 0.6 or not props.claims.any()
        if props.claims[ball] and not physics.held[ball]:
            speeds.append(np.linalg.norm(props.velocities[ball]))
    assert props.claims[ball] > 5 and speeds[0] > 2
