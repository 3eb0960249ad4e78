"""An event loop that never sleeps and starts no thread, so a run is quick and repeats exactly."""

import asyncio
import selectors
import time
from unittest import mock


class _Selector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and nothing will wake it"
        self.now += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, selector, thinking):
        super().__init__(selector)
        self._thinking = thinking

    def run_in_executor(self, executor, work, *args):
        async def later():
            await asyncio.sleep(self._thinking)
            return work(*args)

        return self.create_task(later())


def run(coroutine, thinking=0.02):
    """`thinking` is the seconds that any work in a thread takes."""
    selector = _Selector()
    with (
        mock.patch.object(time, "monotonic", lambda: selector.now),
        asyncio.Runner(loop_factory=lambda: _Loop(selector, thinking)) as runner,
    ):
        return runner.run(coroutine)
