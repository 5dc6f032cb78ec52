"""Holds docs/nodes.md to what a running node really declares."""

import re
from pathlib import Path

import avatar_world.room.settings  # noqa: F401
import pose_bringup.replay
import pose_bringup.world  # noqa: F401  (these load every node's settings)
from pose_bringup.graph import as_text
from pose_core.settings import Settings
from tests.support.ros_hosts import until

DOCS = Path(__file__).resolve().parents[2] / "docs"
_OF_EVERY_NODE = {"use_sim_time", "start_type_description_service", "/rosout", "/parameter_events"}


def rows(text):
    """The cells of each table row that starts with code."""
    lines = (line.strip("| ").split("|") for line in text.splitlines() if line.startswith("| `"))
    return [[cell.strip().strip("`") for cell in line] for line in lines]


def _kinds(base):
    return [kind for child in base.__subclasses__() for kind in (child, *_kinds(child))]


def _documented(node):
    """The rows of its topics and of its parameters, with those that the page gives once for many nodes."""
    intro, *sections = (DOCS / "nodes.md").read_text(encoding="utf-8").split("\n## ")
    sections = dict(section.split("\n", 1) for section in sections)
    own, _, named = sections[node].partition("[Shared]")
    topics, _, parameters = map(rows, own.partition("| parameter |"))
    shared = {row[0]: row for row in rows(sections["Shared parameters"])}
    if f"`{node}`" not in re.search("Every node but (.*) also publishes", intro)[1]:
        topics.append(["/diagnostics", "out", "DiagnosticArray", ""])
    return topics, parameters + [shared[name] for name in re.findall(r"`(\w+)`", named)]


def check_documented(probe, full_name, cameras, namespace=""):
    topics, parameters = _documented(full_name.rpartition("/")[2])
    defaults = {(n, d.help): as_text(v) for kind in _kinds(Settings) for n, v, d in kind.describe()}
    declared = {n: text for n, (_, text) in probe.parameters(full_name).items() if n not in _OF_EVERY_NODE}
    wrong = {(row[0], row[1]) for row in parameters} ^ {
        (n, defaults[n, text]) for n, text in declared.items()
    }
    assert not wrong, f"docs/nodes.md and {full_name} differ in these parameters and defaults: {wrong}"

    def general(topic):
        topic = re.sub(f"^/({'|'.join(cameras)})/", "<camera>/", topic.removeprefix(namespace))
        return re.sub(r"/p\d+/", "/<id>/", topic).lstrip("/")

    def difference():
        live = {
            (general(topic), way, kind.rpartition("/")[2])
            for way, found in zip(("in", "out"), probe.topics_of(full_name), strict=True)
            for topic, kind in found.items()
            if topic not in _OF_EVERY_NODE
        }
        documented = {(topic.lstrip("/"), way, kind): when for topic, way, kind, when in topics}
        always = {topic for topic, when in documented.items() if not when.startswith(("if ", "while "))}
        return (live - set(documented)) | (always - live)

    until(lambda: not difference(), lambda: f"{full_name} to match its table in {difference()}", seconds=30)
