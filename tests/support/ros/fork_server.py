"""Starts Python processes by forking one that has the libraries loaded. Under emulation that saves 9 s.

Run as a script, this is the server. It needs root: a process with threads cannot enter a user namespace.
"""

import ctypes
import importlib
import os
import pickle
import runpy
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partialmethod

_LIBRARIES = "av cv2 mujoco rclpy.executors rclpy.node scipy.optimize scipy.spatial pose_estimation.fusion"
_MESSAGES = "diagnostic geometry sensor std tf2 trajectory visualization"
_READ_AT_START = ("PYTHONPATH", "LD_PRELOAD", "LD_LIBRARY_PATH")
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _CLONE_FS = 1, 36, 0x200


class ForkServer:
    running = None

    def __init__(self, python, environment):
        self._python, self._environment = str(python), environment
        self._socket, other_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)  # so that the forks become our own children
        with other_end:
            command = ["unshare", "--net", python, "-P", __file__]
            threads = {"OPENBLAS_NUM_THREADS": "1"}
            self._server = subprocess.Popen(command, stdin=other_end, env=environment | threads)

    def __enter__(self):
        ForkServer.running = self
        return self

    def __exit__(self, *_):
        ForkServer.running = None
        self._socket.close()
        self._server.wait()

    def serves(self, command, environment):
        alike = all(environment.get(name) == self._environment.get(name) for name in _READ_AT_START)
        return alike and command[0] == self._python and command[1] in ("-c", "-P")

    def fork(self, command, environment, folder, holder, files):
        """The id of a process in the namespaces of the process `holder`, with these three standard files."""
        request = pickle.dumps((command[1:], environment, folder, holder, os.getpid()))
        socket.send_fds(self._socket, [request], [file.fileno() for file in files])
        return int(self._socket.recv(64))


class Fork:
    """As much of a `Popen` as the tests use. With `piped`, standard input and output are pipes."""

    def __init__(self, start, log, piped):
        self.returncode = None
        with ExitStack() as stack:
            files = [stack.enter_context(open(os.devnull, "rb")), *[log] * 2]  # noqa: PTH123
            if piped:
                ends = [
                    os.fdopen(end, mode)
                    for _ in range(2)
                    for end, mode in zip(os.pipe(), ("rb", "wb"), strict=True)
                ]
                self.stdin, self.stdout = ends[1:3]
                files[:2] = map(stack.enter_context, ends[::3])
            self.pid = start(files)

    def poll(self):
        if self.returncode is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            self.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.returncode

    def wait(self, timeout=600):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            assert time.monotonic() < deadline, f"process {self.pid} does not end"
            time.sleep(0.05)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    kill, terminate = partialmethod(send_signal, signal.SIGKILL), partialmethod(send_signal, signal.SIGTERM)


def _serve():
    """Returns only in a fork, with the arguments that it is to run."""
    for name in [*_LIBRARIES.split(), *(f"{kind}_msgs.msg" for kind in _MESSAGES.split())]:
        importlib.import_module(name)
    requests = socket.socket(fileno=os.dup(0))
    while (received := socket.recv_fds(requests, 1 << 20, 3))[0]:
        request, files, *_ = received
        if not (child := os.fork()):
            if os.fork():
                os._exit(0)
            arguments = _become(*pickle.loads(request), files)
            with requests:
                requests.send(b"%d" % os.getpid())
            return arguments
        os.waitpid(child, 0)
        for file in files:
            os.close(file)
    sys.exit()


def _become(arguments, environment, folder, holder, parent, files):
    libc = ctypes.CDLL(None)
    os.setsid()
    assert libc.unshare(_CLONE_FS) == 0
    for kind in ("net", "mnt"):
        with open(f"/proc/{holder}/ns/{kind}") as namespace:  # noqa: PTH123
            assert libc.setns(namespace.fileno(), 0) == 0
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, file in enumerate(files):
        os.dup2(file, number)
        os.close(file)
    while os.getppid() != parent:
        time.sleep(0.001)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGINT)
    return arguments


if __name__ == "__main__":
    option, program, *rest = _serve()
    sys.argv = [option if option == "-c" else program, *rest]
    if option == "-c":
        exec(program, {"__name__": "__main__"})
    else:
        runpy.run_path(program, run_name="__main__")
