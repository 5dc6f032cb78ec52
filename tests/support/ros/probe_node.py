"""The inside half of `probe.Probe`: an rclpy node that moves serialized messages through its pipes."""

import os
import pickle
import pkgutil
import queue
import sys
import threading
from contextlib import suppress
from functools import partial

import rclpy
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParametersAtomically
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_srvs.srv import SetBool, Trigger

from pose_ros.network.loopback import bind_to_loopback_if_closed

QOS = {
    "reliable": QoSProfile(depth=100),
    "best_effort": QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT),
    "latched": QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}
pipe, turn, publishers = os.fdopen(os.dup(1), "wb"), threading.Lock(), {}
os.dup2(2, 1)  # DDS prints to standard output


def send(topic, value):
    with turn:
        pickle.dump((topic, value), pipe)
        pipe.flush()


def message_class(kind):
    return pkgutil.resolve_name(kind.replace("/msg/", ".msg:"))


def listen(kind, topic, qos, keep):
    node.create_subscription(
        message_class(kind), topic, lambda raw: send(topic, raw[:keep]), QOS[qos], raw=True
    )


def offer(kind, topic, qos):
    if topic in publishers:
        node.destroy_publisher(publishers[topic])
    publishers[topic] = node.create_publisher(message_class(kind), topic, QOS[qos])


def publish(topic, raw):
    publishers[topic].publish(raw)


def listeners(topic):
    return publishers[topic].get_subscription_count()


def topics():
    return {topic: kinds[0] for topic, kinds in node.get_topic_names_and_types()}


def nodes():
    return {f"{space.rstrip('/')}/{name}" for name, space in node.get_node_names_and_namespaces()}


def topics_of(full_name):
    space, _, name = full_name.rpartition("/")
    ways = node.get_subscriber_names_and_types_by_node, node.get_publisher_names_and_types_by_node
    return [{topic: kinds[0] for topic, kinds in way(name, space or "/")} for way in ways]


def ask(name, service, suffix, **request):
    client = node.create_client(service, f"{name}/{suffix}")
    client.wait_for_service()
    replies = queue.Queue()
    while True:  # a reply is lost if the way back is not yet known
        client.call_async(service.Request(**request)).add_done_callback(replies.put)
        with suppress(queue.Empty):
            return replies.get(timeout=3).result()


def trigger(name, service):
    return ask(name, Trigger, service).success


def set_bool(service, data):
    name, _, suffix = service.rpartition("/")
    reply = ask(name, SetBool, suffix, data=data)
    return reply.success, reply.message


def services():
    return {name for name, _ in node.get_service_names_and_types()}


def set_parameters(name, values):
    """All at once. Returns why not, or nothing."""
    given = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
    result = ask(name, SetParametersAtomically, "set_parameters_atomically", parameters=given).result
    return None if result.successful else result.reason


def parameters(name):
    """Each one's value and description."""
    call = partial(ask, name)
    names = call(ListParameters, "list_parameters").result.names
    values = map(parameter_value_to_python, call(GetParameters, "get_parameters", names=names).values)
    described = call(DescribeParameters, "describe_parameters", names=names).descriptors
    return {d.name: (value, d.description) for value, d in zip(values, described, strict=True)}


rclpy.init()
node = rclpy.create_node(f"probe_{os.getpid()}", start_parameter_services=False)
bind_to_loopback_if_closed()  # where it stands in for a closed node
threading.Thread(target=rclpy.spin, args=(node,), daemon=True).start()
while True:
    function, arguments = pickle.load(sys.stdin.buffer)
    send(None, globals()[function](*arguments))
