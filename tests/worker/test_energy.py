"""What a run is charged, against made-up counters."""

import sys
from types import SimpleNamespace

import pytest

from halvard_trial import energy
from halvard_trial.worker import metering
from halvard_trial.worker.metering import RunMeter
from tests.worker.harness import assignment, settled

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

WRAP = 100_000_000
BURN = "import time\nend = time.process_time() + 0.2\nwhile time.process_time() < end: pass\n"


def zone(folder, name, label, microjoules=0):
    (folder / name).mkdir(exist_ok=True)
    for file, text in {"name": label, "energy_uj": microjoules % WRAP, "max_energy_range_uj": WRAP}.items():
        (folder / name / file).write_text(str(text))


class Nvml:
    """A card whose count is None keeps none."""

    def __init__(self, **millijoules):
        self.millijoules = {f"GPU-{name}": count for name, count in millijoules.items()}

    def nvmlInit_v2(self):
        return 0

    def nvmlDeviceGetCount_v2(self, count):
        count._obj.value = len(self.millijoules)
        return 0

    def nvmlDeviceGetHandleByIndex_v2(self, index, device):
        device._obj.value = index + 1
        return 0

    def nvmlDeviceGetHandleByUUID(self, uuid, device):
        known = list(self.millijoules)
        return self.nvmlDeviceGetHandleByIndex_v2(known.index(uuid.decode()), device) if uuid.decode() in known else 6

    def nvmlDeviceGetUUID(self, device, uuid, size):
        uuid.value = list(self.millijoules)[device.value - 1].encode()
        return 0

    def nvmlDeviceGetTotalEnergyConsumption(self, device, millijoules):
        count = list(self.millijoules.values())[device.value - 1]
        millijoules._obj.value = count or 0
        return 3 if count is None else 0


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """With no counters, and a clock and busy times that move only when they are set."""
    state = SimpleNamespace(busy=0, machine=1000, now=0, folder=tmp_path)
    monkeypatch.setattr(energy, "RAPL", tmp_path)
    monkeypatch.setattr(energy, "time", SimpleNamespace(perf_counter=lambda: state.now))
    monkeypatch.setattr(RunMeter, "_busy_seconds", lambda _: state.busy)
    monkeypatch.setattr(metering, "_machine_seconds", lambda: state.machine)
    monkeypatch.setattr(metering, "_installed_gpus", energy.installed_gpus)
    monkeypatch.delenv(energy.VISIBLE, raising=False)
    return state


@pytest.fixture
def cards(machine, monkeypatch):
    name = machine.folder.name[-24:] + str(metering.os.getpid())  # seats are seen by the whole machine
    nvml = Nvml(**{f"a{name}": 0, f"b{name}": 0, f"old{name}": None})
    monkeypatch.setattr(energy.ctypes, "CDLL", lambda _: nvml)
    return nvml.millijoules


def test_processors_are_shared_by_busy_time_across_wraps(machine):
    def spend(joules):
        for name, label in [("intel-rapl:0", "package-0"), ("intel-rapl:0:0", "core"), ("intel-rapl:1", "psys")]:
            zone(machine.folder, name, label, joules * 10**6)

    spend(0)
    meter = RunMeter(assignment())
    for turn in range(1, 6):
        spend(80 * turn)
        machine.busy, machine.machine = turn, 1000 + 4 * turn
        meter.due = 0
        meter.keep_up()
    assert meter.close() == pytest.approx(400 / 4) and meter.sources == {"RAPL"}


def test_without_the_machines_busy_time_rapl_is_not_trusted(machine):
    zone(machine.folder, "intel-rapl:0", "package-0")
    machine.machine = 0
    meter = RunMeter(assignment(watts_a_core=7))
    machine.busy = 2
    assert meter.close() == 14 and meter.sources == {"estimate"}


def test_a_gpu_is_split_among_the_runs_that_are_on_it(cards):
    first, second, _ = cards
    one, two, apart = (RunMeter(assignment(env={energy.VISIBLE: name})) for name in ("0", first[:-1], "1"))
    cards[first], cards[second] = 100_000, 7_000
    assert (one.joules(), two.close(), apart.close()) == (50, 50, 7)
    one.joules()
    cards[first] += 30_000
    assert one.close() == 80 and "NVML" in one.sources


@pytest.mark.parametrize(
    ("visible", "has_gpus", "joules"),
    [(None, False, 0), (None, True, 603), ("", True, 0), ("1,-1,0", False, 2), ("0,0,7", True, 1), ("2", True, 600)],
)
def test_only_the_gpus_that_are_its_own_count(machine, cards, monkeypatch, visible, has_gpus, joules):
    if visible is not None:
        monkeypatch.setenv(energy.VISIBLE, visible)
    meter = RunMeter(assignment(has_gpus=has_gpus))
    cards.update(zip(cards, (1000, 2000), strict=False))
    machine.now = 2
    assert meter.close() == joules


def test_a_driver_that_counts_from_nothing_again_gives_an_estimate(machine, cards):
    cards[first := next(iter(cards))] = 10**9
    meter = RunMeter(assignment(env={energy.VISIBLE: "0"}, watts_a_gpu=100))
    cards[first], machine.now = 5, 1
    assert meter.close() == 100 and meter.sources == {"estimate"}


def with_rapl(folder):
    patch = f"from halvard_trial import energy; energy.RAPL = energy.Path({str(folder)!r})"
    return [sys.executable, "-c", f"{patch}; from halvard_trial.__main__ import main; main()"]


def test_child_processes_count_for_their_own_run_alone(new_worker, tmp_path):
    worker = new_worker(with_rapl(tmp_path / "none"))
    lasting = f"""
        if trial.params["burn"]:  # the child outlives the run
            program = {BURN + "print(flush=True); time.sleep(99)"!r}
            subprocess.Popen([sys.executable, "-S", "-c", program], stdout=subprocess.PIPE).stdout.readline()
        return 1
    """
    busy, idle = (worker.function(lasting, params={"burn": burn}, watts_a_core=100).finish()[1] for burn in (1, 0))
    crashed = worker.script(f"if not os.fork(): exec({BURN!r}); os._exit(0)\nos.wait(); sys.exit(1)").finish()[1]
    assert busy.joules >= 20 > idle.joules > 0 and busy.energy_source == "estimate"
    assert crashed.outcome == "failed" and crashed.joules >= 1.7


def test_a_real_worker_reads_rapl_and_adds_it_to_the_points(new_worker, tmp_path):
    zone(tmp_path, "intel-rapl:0", "package-0")
    source = f"""
        exec({BURN!r})
        open("draft", "w").write("9000000")
        os.replace("draft", "intel-rapl:0/energy_uj")
        exec({BURN!r})
        trial.report(step=1, loss=1)
        trial.report(step=1, other=1)
    """
    points, result = new_worker(with_rapl(tmp_path)).function(source, reports_energy=True).finish()
    assert result.energy_source == "RAPL" and 0 < result.joules <= 9
    assert settled(points, "training_joules") == [(1, pytest.approx(result.joules))]
