"""A dance on the G1 humanoid: `pose robot`, and its IK beside mink's."""

from bench.harness import DATA, PEERS, POSE, measure, need, scratch
from bench.inputs.takes import dance
from bench.race import Job, python, race

G1 = DATA / "urdf" / "unitree" / "g1_29dof_rev_1_0.urdf"
FRAMES = 200


def main() -> None:
    need(DATA, PEERS)
    with scratch() as folder:
        joints = folder / "joints.csv"
        options = "--robot", "g1", "--urdf", G1, "-o", joints
        jobs = [
            Job("command", FRAMES, lambda count: [POSE, "robot", dance(count), *options]),
            Job("Python", FRAMES, lambda count: python("robot", dance(count), joints, robot="g1", urdf=G1)),
        ]
        race("A take to joint positions", jobs)
    print(measure([PEERS, "-m", "bench.peers.mink_ik"]).output.rstrip())


if __name__ == "__main__":
    main()
