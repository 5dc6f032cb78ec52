"""Holds docs/nodes.md and docs/settings.md to what a running node really declares."""

import re
from pathlib import Path

from tests.support.ros.hosts import until

DOCS = Path(__file__).resolve().parents[3] / "docs"
_OF_EVERY_NODE = {"use_sim_time", "start_type_description_service", "/rosout", "/parameter_events"}


def rows(text):
    """The cells of each table row that starts with code, with no backticks."""
    lines = (line.split("|")[1:-1] for line in text.splitlines() if line.startswith("| `"))
    return [[cell.replace("`", "").strip() for cell in line] for line in lines]


def documented_settings():
    """Each row's name, default, meaning, and what takes it."""
    return [row for row in rows((DOCS / "settings.md").read_text(encoding="utf-8")) if len(row) == 4]


def _documented_parameters(node):
    """Each one's meaning, by its name."""
    return {
        name: meaning
        for name, _, meaning, takers in documented_settings()
        if re.search(rf"\b{node}(, \w+)* nodes?\b", takers)
    }


def _documented_topics(node):
    """For each topic, way and type, whether the node always has it."""
    section = (DOCS / "nodes.md").read_text(encoding="utf-8").partition("## Topics")[2].partition("\n## ")[0]
    return {
        (topic.lstrip("/"), way, kind): node in re.findall(r"\w+", nodes.partition("(")[0])
        for topics, kinds, *ends in rows(section)
        for way, nodes in zip(("out", "in"), ends, strict=True)
        if node in re.findall(r"\w+", nodes)
        for topic in topics.split(", ")
        for kind in kinds.split(", ")
    }


def check_documented(probe, full_name, cameras, namespace=""):
    node = full_name.rpartition("/")[2]
    parameters, topics = _documented_parameters(node), _documented_topics(node)
    declared = {n: text for n, (_, text) in probe.parameters(full_name).items() if n not in _OF_EVERY_NODE}
    assert declared.keys() == parameters.keys(), "Mend NODES in tools/write_reference.py, and run make docs."
    for name, text in declared.items():
        assert parameters[name].startswith(text.replace("`", "")), name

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
        return (live - set(topics)) | ({topic for topic, always in topics.items() if always} - live)

    until(lambda: not difference(), lambda: f"{full_name} to match its table in {difference()}", seconds=30)
