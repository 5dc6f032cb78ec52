"""What `pose doctor` finds. It downloads nothing and changes nothing."""

import platform
from collections.abc import Callable

import numpy as np

from pose_core.errors import PoseError
from pose_ros.doctor import Finding
from pose_ros.doctor import findings as ros

_FP16 = {"ASIMDHP", "AVX512_SPR"}  # NumPy's names for half-precision arithmetic on Arm and x86_64


def examine() -> dict[str, list[Finding]]:
    checks = {"System": system, "Cameras": cameras, "Models": models, "Display": display, "ROS": ros}
    return {topic: _tried(check) for topic, check in checks.items()}


def system() -> list[Finding]:
    simd = np.show_config(mode="dicts")["SIMD Extensions"]
    versions = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}."
    if _FP16 & {*simd.get("baseline", ()), *simd.get("found", ())}:
        return [(True, versions), (True, "The processor has fp16, which makes the pose network faster.")]
    advice = "The processor has no fp16, so part of the pose network is slower. If it lags, try --model lite."
    return [(True, versions), (None, advice)]


def cameras() -> list[Finding]:
    from pose_capture.sources import list_webcams, source_names

    found: list[Finding] = [
        (True, f"{webcam}. Rigs and topics call it {source_names([webcam.spec])[0]}.")
        for webcam in list_webcams()
    ]
    return found or [(None, "No webcam was found. Videos, streams and `pose demo` need none.")]


def models() -> list[Finding]:
    import pose_estimation.detection.litert.runtime  # noqa: F401  # to see that LiteRT loads
    from pose_estimation.detection.mediapipe.models import (
        IN_WHEEL,
        SHA256,
        cache_folder,
        is_cached,
        model_path,
    )

    found: list[Finding] = []
    for name in SHA256:
        if is_cached(name):
            found.append((True, f"{name} is in {cache_folder()}."))
        elif model_path(name).exists():
            found.append((False, f"{model_path(name)} is damaged. Its next use, when online, replaces it."))
        elif name in IN_WHEEL:
            found.append((None, f"{name} is not fetched yet, so the first run needs the network."))
    return found


def display() -> list[Finding]:
    from panda3d.core import NodePath

    from avatar_viz.rendering.canvas import Canvas, has_display

    canvas = Canvas(NodePath("probe"), (16, 16))
    driver = f"OpenGL {canvas.output.gsg.driver_version} on {canvas.output.gsg.driver_renderer}."
    canvas.close()
    if has_display():
        return [(True, driver), (True, "Windows can be opened.")]
    return [(True, driver), (None, "There is no display, so the avatar is drawn to a video.")]


def _tried(check: Callable[[], list[Finding]]) -> list[Finding]:
    try:
        return check()
    except PoseError as error:
        return [(False, str(error))]
    except ImportError as error:
        return [(False, f"A library does not load: {error}. Install what it lacks, or POSE in a new venv.")]
