"""The clock of live frames: a monotonic clock that counts from 1970.

It is set from the system clock once, when the process starts. So a later step of the system clock, by NTP
or by hand, changes neither the spacing of stamps nor any wait.
"""

import time

# On Windows before Python 3.13, `time.monotonic` ticks only every 16 ms. `perf_counter` is monotonic too.
_EPOCH = time.time() - time.perf_counter()


def now() -> float:
    """Seconds since 1970. It never steps."""
    return _EPOCH + time.perf_counter()
