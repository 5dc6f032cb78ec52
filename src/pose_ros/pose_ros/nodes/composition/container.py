"""The container: several nodes in one process, each with a thread on which all its callbacks run."""

import os
import pkgutil
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from functools import partial
from pathlib import PurePosixPath
from queue import Empty, SimpleQueue
from threading import Event, Semaphore

from rclpy.executors import ConditionReachedException, SingleThreadedExecutor

from pose_ros.components import Component, decode_components
from pose_ros.nodes.composition.intra_process import MEMBERSHIP, Job, Membership
from pose_ros.nodes.stage_node import StageNode

_DRAWING = {"avatar_viz", "avatar_world"}
"""The packages whose nodes share the main thread, as Panda3D demands."""


class Container:
    """`process.run` runs it as it does a node. It ends when any of its nodes ends or fails."""

    def __init__(self) -> None:
        self._main_jobs: SimpleQueue[Job] = SimpleQueue()
        self._stopped = Event()
        self._members: list[_Member] = []
        self._threads: list[Future[None]] = []
        with ExitStack() as stack:
            for component in decode_components(os.environ):
                self._members.append(member := _Member(component, self._main_jobs, self._stopped))
                stack.enter_context(member.node.resources)
            pool = stack.enter_context(ThreadPoolExecutor(2 * len(self._members)))
            stack.callback(self._stop)
            self._threads = [pool.submit(loop) for member in self._members for loop in member.loops]
            self.resources = stack.pop_all()

    @property
    def finished(self) -> bool:
        return any(member.node.finished for member in self._members)

    def spin_once(self, timeout: float) -> None:
        """Raises what any node's callback has raised."""
        with suppress(Empty):
            self._main_jobs.get(timeout=timeout)()
        for thread in filter(Future.done, self._threads):
            thread.result()

    def destroy_node(self) -> None:
        for member in self._members:
            member.node.destroy_node()

    def _stop(self) -> None:
        self._stopped.set()
        for member in self._members:
            member.wake()


class _Member:
    """One node. Its executor only waits, so a message that is handed over costs no turn of the executor."""

    def __init__(self, component: Component, main_jobs: SimpleQueue[Job], stopped: Event) -> None:
        run_node = pkgutil.resolve_name(f"{component.package}.nodes:run_{component.executable}")
        make_node, draws = pkgutil.resolve_name(*run_node.args), component.package in _DRAWING
        self._jobs = main_jobs if draws else SimpleQueue[Job]()
        self._stopped, self._handled, self._context = stopped, Semaphore(0), copy_context()
        arguments = ["--ros-args", "-r", f"__ns:={_namespace(component)}", *component.arguments]
        self._context.run(MEMBERSHIP.set, Membership(arguments, component.environment, self._submit))
        self.node: StageNode = self._context.run(make_node)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.loops = [self._wait] if draws else [self._wait, self._work]
        """Each needs a thread."""

    def wake(self) -> None:
        self._executor.wake()
        self._handled.release()
        self._jobs.put(lambda: None)

    def _submit(self, job: Job) -> None:
        self._jobs.put(partial(self._context.run, job))

    def _work(self) -> None:
        while not self._stopped.is_set():
            self._jobs.get()()

    def _wait(self) -> None:
        is_stopped = self._stopped.is_set
        with suppress(ConditionReachedException):
            while not is_stopped():
                task, _, _ = self._executor.wait_for_ready_callbacks(None, None, is_stopped)
                self._submit(task)
                self._submit(task.result)  # which raises what the callback raised
                self._submit(self._handled.release)
                self._handled.acquire()


def _namespace(component: Component) -> str:
    """Launch gives the container its namespace, which includes that of any launch file around ours."""
    own = next((word.partition(":=")[2] for word in sys.argv if word.startswith("__ns:=")), "/")
    return str(PurePosixPath(own, component.namespace))
