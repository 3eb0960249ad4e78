"""Asks the model for one study's next setting, in the background, and leaves it alone while it keeps failing."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from halvard.api.base import Params
from halvard.api.cause import Cause
from halvard.api.language import LanguageModel
from halvard.api.spec import StudySpec
from halvard.language import client, prompt
from halvard.language.client import BadReplyError, Endpoint, LanguageError
from halvard.language.proposals import propose
from halvard.search import Search
from halvard_trial.duration import seconds

MODEL = "llm"  # the origin of a trial that the model proposed
RESTING = "The language model was not asked, as it keeps failing."
FAILURES, BAD_REPLIES = 3, 10  # in a row, before a rest
FIRST_REST, LONGEST_REST = 60, 900  # seconds
DEADLINE_SHARE = 0.1  # of budget.duration, the most that one reply may take


@dataclass(frozen=True)
class Advice:
    params: Params | None
    origin: str


def endpoint_for(spec: StudySpec) -> Endpoint:
    """Raises LanguageError if this study could never ask it."""
    settings = spec.llm or LanguageModel()
    if not (endpoint := client.from_environment(settings.model)):
        raise LanguageError(
            f"spec.search.sampler: llm needs an endpoint, and none is configured. Set {client.URL} and {client.MODEL}, "
            "or on a cluster the chart's llm.url and llm.model; or use another sampler."
        )
    prompt.problem(spec)
    affordable = DEADLINE_SHARE * seconds(spec.budget.duration) if spec.budget.duration else math.inf
    return replace(endpoint, seconds=min(settings.timeout_seconds, affordable))


class Adviser:
    """One question is open at a time, so that each tells of the trials that the answers before it have started."""

    def __init__(
        self,
        search: Search,
        tasks: asyncio.TaskGroup,
        answered: Callable[[], None],
        announce: Callable[..., Awaitable[None]],
    ) -> None:
        self._search, self._tasks, self._answered, self._announce = search, tasks, answered, announce
        self.advice: Advice | None = None  # whoever uses it clears it
        self.seconds = 0.0  # that the last question took
        self.obstacle: Cause | None = None
        self._question: asyncio.Task[None] | None = None
        self._misses, self._rest, self._rested_at, self._announced = 0, 0, 0.0, False
        try:
            endpoint_for(search.spec)
        except LanguageError as error:
            self.obstacle = Cause("NoLanguageModel", str(error))

    def consult(self) -> bool:
        """Asks, if the next trial needs advice and there is none yet. True while that trial must wait for it."""
        if self.advice or not self._is_needed():
            return False
        if time.monotonic() < self._rested_at:
            self.advice = Advice(None, RESTING)
            return False
        self._question = self._question or self._tasks.create_task(self._ask())
        return True

    def dismiss(self) -> None:
        if self._question:
            self._question.cancel()

    def _is_needed(self) -> bool:
        """Not for a promotion, nor before the hand-picked settings, the priors and a warm start's winners are tried."""
        return bool(self._search.homework()) and not self._search.has_leads

    async def _ask(self) -> None:
        began = time.monotonic()
        try:
            advice = Advice(await propose(endpoint_for(self._search.spec), self._search), MODEL)
            self._misses = self._rest = 0
        except LanguageError as error:
            advice = Advice(None, str(error))
            await self._note_miss(error)
        self.advice, self.seconds, self._question = advice, time.monotonic() - began, None
        self._answered()

    async def _note_miss(self, error: LanguageError) -> None:
        self._misses += 1
        if self._misses < (BAD_REPLIES if isinstance(error, BadReplyError) else FAILURES):
            return
        self._rest = min(max(FIRST_REST, 2 * self._rest), LONGEST_REST)
        self._rested_at = time.monotonic() + self._rest
        if not self._announced:
            self._announced = True
            news = f"{error} That is {self._misses} misses in a row, so the default sampler takes over for a while."
            await self._announce(Cause("LanguageModelFailing", news), warning=True)
