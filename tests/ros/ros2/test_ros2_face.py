"""`face:=true`, from a video to the avatar."""

from pose_ros.codecs.joints import JOINT_STATE, decode_joints
from pose_ros.codecs.poses import decode_poses
from tests.support.ros.graph import POSES
from tests.support.ros.hosts import until
from tests.support.ros.workspace import NEEDS_ROS2, end_cleanly, launch, probe_beside, wait_for_people

pytestmark = NEEDS_ROS2


def test_a_smile_reaches_its_own_topic_and_the_avatar(face_models, host, shared):
    video = shared / "data" / "everyday" / "face" / "head_tilt.mp4"
    launched = launch(host, "single_camera", source=video, face="true", viewer="false")
    probe = probe_beside(host, launched)
    avatars, faces = probe.listen(POSES, "/avatar/pose"), probe.listen(JOINT_STATE, "/pose/face")
    wait_for_people(avatars, launched)
    until(lambda: any(decode_joints(m).get("0/mouthSmileLeft", 0) > 0.5 for m in list(faces)), "a smile")
    until(
        lambda: any(p.face and p.face["mouthSmileLeft"] > 0.5 for p in decode_poses(avatars[-1]).people),
        "the avatar's smile",
    )
    end_cleanly(launched)
