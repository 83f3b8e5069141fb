"""One race: the same job by Kemeny and by its fastest peer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# Long enough to time, and for the other side's idle threads to stop spinning.
BATCH_SECONDS = 0.2


def relative_gap(ours: Any, theirs: Any) -> float:
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    return float(np.abs(ours - theirs).max() / np.abs(theirs).max())


@dataclass
class Job:
    peer_name: str
    target: float
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    gap: Callable[[Any, Any], float] = relative_gap
    # How many times more work our call does, where a peer is too slow to do as much.
    work_ratio: float = 1
    # Takes the time from the answer of a peer that times itself.
    peer_seconds: Callable[[Any], float] | None = None


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds of one call, from a batch of them, and its answer."""
    time.sleep(BATCH_SECONDS)
    count = 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            answer = call()
        if (seconds := time.perf_counter() - start) > BATCH_SECONDS:
            return seconds / count, answer
        count *= 4
