"""Runs models on LiteRT."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakValueDictionary

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from pose_core.arrays import Floats

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
"""How many this process may use."""

_STDERR = 2
_GREETING = b"INFO: Created TensorFlow Lite"
_threads = ContextVar("threads", default=1)
_kept: ContextVar[set["_Pool"]] = ContextVar("kept")
_making = threading.Lock()
_cores = threading.Semaphore(CORES)


class Network:
    """Frees the GIL while it runs, so that several cameras run side by side.

    Networks of one model share their interpreters, and no more run at once than there are cores. So many
    cameras take no more memory for them than few, and do not drive each other's weights out of the caches.
    """

    def __init__(self, model: bytes) -> None:
        key = model, _threads.get()
        with _making:
            self._pool = _pools.get(key) or _pools.setdefault(key, _Pool(*key))
        _kept.get(set()).add(self._pool)

    def __call__(self, values: Floats, scale: float = 1.0, offset: float = 0.0) -> list[Floats]:
        """All outputs for the input `values * scale + offset`. Neither has a batch axis."""
        pool = self._pool
        with pool.borrowed() as interpreter:
            entrance = interpreter.tensor(pool.input)
            np.multiply(values, np.float32(scale), out=entrance()[0])
            if offset:
                entrance()[0] += offset
            interpreter.invoke()
            return [interpreter.get_tensor(index)[0] for index in pool.outputs]


@contextmanager
def threads_each(count: int) -> Iterator[None]:
    """Networks made within the block use so many threads, and not one. The results are the same.

    The threads spin while they wait for each other, so give them only cores that have nothing else to do.
    """
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


@contextmanager
def kept_loaded() -> Iterator[None]:
    """The models of networks made within the block stay loaded until it ends, for the next networks."""
    token = _kept.set(set())
    try:
        yield
    finally:
        _kept.reset(token)


class _Pool:
    """As many interpreters of one model as have ever run at once."""

    def __init__(self, model: bytes, threads: int) -> None:
        self._model, self._threads = model, threads
        with _without_greeting():
            first = self._interpreter()
        self._idle = [first]
        self.input: int = first.get_input_details()[0]["index"]
        self.outputs: list[int] = [details["index"] for details in first.get_output_details()]

    @contextmanager
    def borrowed(self) -> Iterator[Interpreter]:
        with _cores:
            try:
                interpreter = self._idle.pop()
            except IndexError:
                interpreter = self._interpreter()
            yield interpreter
            self._idle.append(interpreter)

    def _interpreter(self) -> Interpreter:
        interpreter = Interpreter(model_content=self._model, num_threads=self._threads)
        interpreter.allocate_tensors()
        return interpreter


_pools: WeakValueDictionary[tuple[bytes, int], _Pool] = WeakValueDictionary()


@contextmanager
def _without_greeting() -> Iterator[None]:
    """LiteRT's native code greets on standard error and has no switch for it. Other lines are passed on."""
    with tempfile.TemporaryFile() as caught, os.fdopen(os.dup(_STDERR), "wb") as stderr:
        os.dup2(caught.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), _STDERR)
            caught.seek(0)
            stderr.writelines(line for line in caught if not line.startswith(_GREETING))
