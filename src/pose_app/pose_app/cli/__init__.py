"""The `pose` command. Only what a command needs is loaded, and only when it runs."""

import atexit
import gc
import os
import sys

from pose_core.errors import PoseError


def main() -> None:
    # Our arrays are small, so a BLAS thread pool would only spin. This must precede NumPy's import.
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(pool, "1")
    atexit.register(gc.freeze)  # or Python spends a tenth of a second on finding garbage as it ends

    from pose_app.cli.commands import app

    try:
        app(prog_name="pose")
    except PoseError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:  # a full disk, say
        where = f" ({error.filename})" if error.filename else ""
        sys.exit(
            f"Error: {error.strerror or error}{where}. Mend that, or choose another place, and run it again."
        )
