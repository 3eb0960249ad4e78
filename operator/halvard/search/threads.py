"""The search's matrices are small, and a pool of threads slows them down many times over on a busy machine."""

import functools
from collections.abc import Callable
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_pools = functools.cache(ThreadpoolController)  # finding the loaded libraries takes milliseconds


def on_one_thread(work: Callable[[], T]) -> T:
    with _pools().limit(limits=1, user_api="blas"):
        return work()
