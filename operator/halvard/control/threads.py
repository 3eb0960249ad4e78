"""Threads for the search's slow work, kept from holding up the event loop."""

import asyncio
import functools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")

THREADS = 8  # so that a small model does not queue behind a few large ones


def _give_way() -> None:
    # The loop lets go of the interpreter's lock at each read and write, and would wait 5 ms each time to get it back.
    sys.setswitchinterval(0.0005)
    threadpool_limits(1)  # for good: one thread's fit would otherwise lift the limit under another's


# Not the loop's own pool, in which name look-ups and so calls to the API server would queue behind models.
@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:  # a fork has none of its parent's threads
    return ThreadPoolExecutor(THREADS, "search", _give_way)


async def in_thread(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_pool(os.getpid()), work)
