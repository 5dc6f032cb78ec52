"""Lets a test take part in a ROS graph inside a `Host`. Messages are `rosbags`' on this side."""

import pickle
import queue
import subprocess
import threading
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from rosbags.typesys import Stores, get_typestore

from tests.support.ros.hosts import until

STORE = get_typestore(Stores.ROS2_JAZZY)
TYPES = STORE.types


def through_the_wire(message):
    return STORE.deserialize_cdr(STORE.serialize_cdr(message, message.__msgtype__), message.__msgtype__)


class Probe:
    """Besides its own methods, it has the functions of `probe_node`."""

    def __init__(self, host, python, environment=None, name=""):
        script = Path(__file__).with_name("probe_node.py")
        namespace, _, node = name.rpartition("/")
        naming = ["--ros-args", "-r", f"__ns:=/{namespace}", "-r", f"__node:={node}"] if name else []
        self._process = host.start(
            [python, "-P", script, *naming], environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._replies, self._heard, self._readers = queue.Queue(), defaultdict(list), {}
        threading.Thread(target=self._read, daemon=True).start()

    def listen(self, kind, topic, qos="reliable"):
        """A list that fills with the topic's messages."""
        self._readers[topic] = partial(STORE.deserialize_cdr, typename=kind)
        self._call("listen", kind, topic, qos, None)
        return self._heard[topic]

    def listen_to_headers(self, kind, topic, qos="reliable"):
        """The same, for messages too large to pass on whole."""
        self._readers[topic] = lambda raw: STORE.deserialize_cdr(
            raw[: 16 + int.from_bytes(raw[12:16], "little")], "std_msgs/msg/Header"
        )
        self._call("listen", kind, topic, qos, 200)
        return self._heard[topic]

    def offer(self, kind, topic, qos="reliable", listeners=1):
        """A function that publishes, once so many listen."""
        self._call("offer", kind, topic, qos)
        until(lambda: self.listeners(topic) >= listeners, f"a subscriber to {topic}")
        return lambda message: self._call("publish", topic, bytes(STORE.serialize_cdr(message, kind)))

    def __getattr__(self, function):
        return partial(self._call, function)

    def _call(self, function, *arguments):
        pickle.dump((function, arguments), self._process.stdin)
        self._process.stdin.flush()
        reply = self._replies.get(timeout=180)
        assert reply is not EOFError, self._process.output
        return reply

    def _read(self):
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                topic, value = pickle.load(self._process.stdout)
                if topic:
                    self._heard[topic].append(self._readers[topic](value))
                else:
                    self._replies.put(value)
        self._replies.put(EOFError)
