"""A store, a launcher and workers in memory, which fail on cue and object to whatever must never happen."""

import asyncio
import contextlib
import math
import random
import time

from halvard.api.cause import Cause
from halvard.api.edits import is_live
from halvard.api.trial import Trial
from halvard.api.validation import check_edit, parse_spec, parse_study
from halvard.control.ledger import ENDED
from halvard.control.loop import StudyLoop
from halvard.control.ports import CannotPublishError, WorkerLostError, Workspace
from halvard_trial.protocol import Point, Result, Update

FAULTS = ("killed before", "killed after", "error before", "error after", "slow", "worker lost", "suspended")
EVICTED = WorkerLostError(Cause("Evicted", "Its node is gone."))


class InjectedError(Exception):
    pass


def study(spec):
    metadata = {"name": "simulated", "uid": "0" * 8, "generation": 1}
    return parse_study({"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": metadata, "spec": spec})


def loss(params, step):
    """No two settings or steps give the same, so a result on the wrong trial shows. None is a crash."""
    return None if params["x"] > 0.93 else params["x"] + 1 / step


class World:
    """`faults` maps the index of a call, counted over all ports, to what goes wrong at it, or to an edit."""

    def __init__(self, study, seed, faults, step_seconds=0.3):
        self.study, self.faults, self.rng, self.step_seconds = (
            study.model_copy(deep=True),
            faults,
            random.Random(seed),
            step_seconds,
        )
        self.stored, self.workers, self.calls = {}, [], []
        self.results = []  # each run's assignment and worker, once it has got to its end
        self.objections = []
        self.disk_full_until = self.taken_until = 0
        self.statuses = []  # the whole study, after each write
        self.images = {}  # that each trial ran in
        self.published = None
        self.waited_for = set()
        self.killed = set()  # a task is also `cancelling` for a moment at each of its time-outs
        self._operator = self._loop = None

    def require(self, condition, rule):
        if not condition:
            self.objections.append(f"{rule}, at call {len(self.calls)}")

    async def run(self):
        """Starts one loop after another, as Kubernetes and the operator would, until the study has ended."""
        async with asyncio.timeout(3600 * self.step_seconds):
            while not self._has_ended():
                self._suspend(False)
                await self.run_once()
                await asyncio.sleep(self.rng.choice([0.01, 3]))
        return self

    async def run_once(self):
        self._loop = StudyLoop(self.study.model_copy(deep=True), ports := Ports(self), ports, None)
        self._operator = ports.operator = asyncio.create_task(self._loop.run())
        await asyncio.wait([self._operator])
        with contextlib.suppress(asyncio.CancelledError):
            try:
                self._operator.result()
            except* InjectedError:
                pass

    def edit(self, changes):
        """Replaces these fields of the spec, and passes that on as the operator would."""
        old, new = self.study.spec, parse_spec(self.study.spec.dump() | changes)
        check_edit(self.study, new)
        self.study.spec = new
        self.study.metadata.generation += 1
        if is_live(old, new):
            self._loop.update(self.study.model_copy(deep=True))
        else:
            self._kill(self._operator)

    def _has_ended(self):
        status = self.study.status
        return status.phase in ("Succeeded", "Failed") and status.observed_generation == self.study.metadata.generation

    @contextlib.asynccontextmanager
    async def call(self, name, worker=None):
        """The call takes effect in the body. Nothing that a killed operator still tries gets there."""
        fault, operator = self.faults.get(len(self.calls), ""), self._operator
        self.calls.append(name)
        if isinstance(fault, dict):
            self.edit(fault)
            fault = ""
        await asyncio.sleep(self.rng.uniform(0, 4 if fault == "slow" else 0.02))
        if fault == "worker lost" and self.workers:
            (worker if worker in self.workers else self.rng.choice(self.workers)).vanish()
        if fault == "suspended":
            self._suspend(True)
            self._loop.update(self.study.model_copy(deep=True))
        self._strike(fault.removesuffix(" before"), operator)
        yield
        self._strike(fault.removesuffix(" after"), operator)
        await asyncio.sleep(self.rng.uniform(0, 0.02))

    def _kill(self, operator):
        self.killed.add(operator)
        operator.cancel()

    def _strike(self, fault, operator):
        if fault == "killed":
            self._kill(operator)
        if operator in self.killed or operator.done():
            raise asyncio.CancelledError
        if fault == "error":
            raise InjectedError

    def _suspend(self, suspend):
        self.study.spec = self.study.spec.model_copy(update={"suspend": suspend})


class Ports:
    def __init__(self, world):
        self.world, self._image, self._hardware = world, world.study.spec.trial.image, None

    async def trials(self):
        async with self.world.call("trials"):
            return [trial.model_copy(deep=True) for trial in self.world.stored.values()]

    async def create_trial(self, trial):
        world = self.world
        async with world.call("create_trial"):
            world.require(trial.spec.number not in world.stored, "a number is used once")
            world.stored[trial.spec.number] = Trial(metadata=trial.metadata, spec=trial.spec)  # as a cluster does
            peers = sum(other.spec.revision == trial.spec.revision for other in world.stored.values())
            world.require(peers <= (world.study.spec.budget.trials or 1e9), "the budget holds")

    async def update_trial(self, trial):
        world = self.world
        async with world.call("update_trial"):
            old = world.stored[trial.spec.number]
            world.require(old.spec == trial.spec and old.status.phase not in ENDED, "what has ended stays as it is")
            world.stored[trial.spec.number] = Trial.model_validate_json(trial.model_dump_json())

    async def update_status(self, status):
        async with self.world.call("update_status"):
            self.world.require(status.next_trial >= self.world.study.status.next_trial, "numbers only go up")
            self.world.study.status = status.model_copy(deep=True)
            self.world.statuses.append(self.world.study.dump())
            if status.phase == "Succeeded" and self.world.study.spec.publish:
                self.world.require(self.world.published, "a complete study has published")
            self.world.waited_for |= {each.reason for each in status.conditions if each.type == "Waiting"}

    async def publish(self, name, data):
        async with self.world.call("publish"):
            if time.monotonic() < self.world.taken_until:
                raise CannotPublishError(Cause("ConfigMapTaken", "It is another's."))
            self.world.published = data

    async def announce(self, cause, *, warning=False):
        async with self.world.call("announce"):
            pass

    async def existing(self):
        async with self.world.call("existing"):
            return list(self.world.workers)

    async def launch(self):
        world, worker = self.world, None
        try:
            async with world.call("launch"):
                worker = Worker(world, f"worker-{len(world.calls)}-{len(world.workers)}", self._image)
                world.workers.append(worker)
                world.require(len(world.workers) <= world.study.spec.parallelism, "workers keep to the parallelism")
            await asyncio.sleep(world.rng.uniform(0, 0.5))
        except asyncio.CancelledError:
            if worker and self.operator not in world.killed:
                worker.vanish()
            raise
        worker.hardware = self._hardware  # a pod that is still starting is replaced when that changes
        return worker

    def place(self, hardware):
        self._hardware = hardware

    def reusable(self, worker):
        return self.world.study.spec.trial.reuses_workers and worker.hardware == self._hardware

    def obstacle(self):
        return None

    @contextlib.asynccontextmanager
    async def workspace(self, number):
        async with self.world.call("workspace"):
            pass
        yield Workspace(f"/study/trials/{number}")


class Worker:
    """Runs a function: it waits at each rung for the verdict, and keeps its result until the next assignment."""

    held = hardware = None

    def __init__(self, world, name, image):
        self.image = image
        self.world, self.name, self.lost, self.dismissed = world, name, False, False
        self.assignment = self.result = self._training = None
        self._points, self._judged, self._news = [], 0, asyncio.Condition()

    @property
    def busy(self):
        return self.assignment and not self.result

    def vanish(self):
        if not self.lost:
            self.lost = True
            self.world.workers.remove(self)
            self._stop()

    async def start(self, assignment):
        world = self.world
        async with self._call("start"):
            if self.assignment and self.assignment.run == assignment.run:
                return
            stored = world.stored.get(assignment.number)
            running = [worker.assignment.number for worker in world.workers if worker.busy]
            world.require(stored and stored.spec.params == assignment.params, "a trial is stored before it runs")
            world.require(stored and stored.status.phase not in ENDED, "a trial that has ended never runs again")
            world.require(not self.busy and assignment.number not in running, "a trial runs in one place at a time")
            self.assignment, self.result, self._points, self._judged = assignment, None, [], 0
            world.require(world.images.setdefault(assignment.number, self.image) == self.image, "a trial has one image")
            self._training = asyncio.create_task(self._train(assignment))
            self._training.add_done_callback(lambda _: asyncio.create_task(self._tell()))

    async def poll(self, after, wait):
        async with self._call("poll"):
            self._judged = max(self._judged, after)
            await self._tell()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(wait), self._news:
                    await self._news.wait_for(lambda: len(self._points) > after or self.result or self.lost)
            if self.lost:
                raise EVICTED
            return Update(self.assignment and self.assignment.run, self._points[after:], self.result)

    async def stop(self, run):
        async with self._call("stop"):
            if self.busy and self.assignment.run == run:
                self._stop()

    async def close(self):
        async with self.world.call("close", self):
            self.dismissed = not self.lost
            self.vanish()

    @contextlib.asynccontextmanager
    async def _call(self, name):
        async with self.world.call(name, self):
            if self.lost:
                raise EVICTED
            yield

    def _stop(self):
        if self.busy:
            self._training.cancel()
            self.result = Result("stopped")

    async def _tell(self):
        async with self._news:
            self._news.notify_all()

    async def _train(self, assignment):
        began = time.monotonic()
        for step in range(assignment.start + 1, (assignment.resource or 1) + 1):
            await asyncio.sleep(self.world.step_seconds * random.Random(f"{assignment.run} {step}").uniform(0.1, 1.9))
            if time.monotonic() < self.world.disk_full_until:
                outgrew = self.world.disk_full_until == math.inf
                self.result = Result("interrupted", "DiskFull", "the disk is full", outgrew_disk=outgrew)
                return
            if (value := loss(assignment.params, step)) is None:
                self.result = Result("failed", "Crashed", "x is too large")
                return
            self._points.append(Point(len(self._points) + 1, step, {"loss": value}))
            await self._tell()
            async with self._news:
                await self._news.wait_for(
                    lambda step=step: step not in assignment.rungs or self._judged >= len(self._points)
                )
        self.result = Result("finished", seconds=time.monotonic() - began)
        self.world.results.append((assignment, self))
