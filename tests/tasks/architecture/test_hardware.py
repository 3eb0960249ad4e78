import itertools
import json
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from halvard_tasks.architecture.choices import Choice, menu
from halvard_tasks.architecture.hardware import serving, table, timing
from halvard_tasks.architecture.hardware.coverage import covering
from halvard_tasks.architecture.hardware.size import model_mb
from halvard_tasks.contract import TaskError
from halvard_trial import energy

SHAPE, CPU = (1, 6, 6), torch.device("cpu")


class Clock:
    """Moves only when a module says so, which makes each time exact."""

    now = 0.0
    stalls = itertools.repeat(0)


class Takes(nn.Module):
    """So many milliseconds for each image."""

    def __init__(self, ms):
        super().__init__()
        self.ms = ms

    def forward(self, images):
        assert not self.training and not torch.is_grad_enabled()
        Clock.now += (self.ms * len(images) + next(Clock.stalls)) / 1e3
        return images


@pytest.fixture
def measure(monkeypatch):
    def run(network, batch=1, export_overhead=1):
        def exported(plain, shape, device):
            def program(images):
                began = Clock.now
                plain.eval()(images)
                Clock.now = began + (Clock.now - began) * export_overhead

            return program

        monkeypatch.setattr(table, "exported", exported)
        return table.measure(nn.Sequential(Takes(1), network), SHAPE, batch, CPU, 1, seconds=0)

    for module in (serving, timing):
        monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=lambda: Clock.now))
    return run


def choice(name, **times):
    return Choice(name, {option: Takes(ms) for option, ms in times.items()})


def test_options_add_up_with_tied_choices_summed(measure):
    found = measure(nn.Sequential(choice("a", x=4, y=8), choice("b", x=1, y=2, z=3), choice("a", x=1, y=1)), batch=2)
    assert found.options == {"a": pytest.approx({"x": 10, "y": 18}), "b": pytest.approx({"x": 2, "y": 4, "z": 6})}
    assert found.fixed_ms == pytest.approx(2) and found.latency_ms({"a": "y", "b": "x"}) == pytest.approx(22)
    assert found.energy_j({"a": "y", "b": "x"}) == pytest.approx(found.watts * 0.022)


def test_times_are_those_of_the_exported_program(measure):
    assert measure(choice("a", x=4, y=8), export_overhead=1.5).latency_ms({"a": "x"}) == pytest.approx(7.5)


def test_a_neighbours_stalls_are_ignored(measure, monkeypatch):
    monkeypatch.setattr(Clock, "stalls", itertools.cycle([0] * 10 + [50]))
    assert measure(choice("a", x=1, y=2)).options["a"] == pytest.approx({"x": 1, "y": 2})


def test_a_nested_choice_costs_only_where_it_is_reached(measure, tmp_path):
    network = Choice("outer", {"deep": nn.Sequential(Takes(2), choice("inner", x=10, y=20)), "flat": Takes(3)})
    measure(network).save(tmp_path / "table.json")
    found = table.LatencyTable.load(tmp_path / "table.json")
    assert found.latency_ms({"outer": "deep", "inner": "y"}) == pytest.approx(23)
    assert found.latency_ms({"outer": "flat", "inner": "y"}) == pytest.approx(4)


def test_an_option_that_cannot_run_is_noted_and_never_looks_cheap(measure):
    found = measure(Choice("a", {"huge": nn.Conv2d(1, 1, 9), "x": Takes(2), "y": Takes(5)}))
    assert found.options["a"] == pytest.approx({"huge": 5, "x": 2, "y": 5})
    assert len(found.notes) == 1 and "huge of a cannot run" in found.notes[0]
    with pytest.raises(TaskError, match=r"No design.*Kernel size"):
        measure(Choice("a", {"huge": nn.Conv2d(1, 1, 9)}))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.lists(st.booleans(), max_size=3), min_size=1, max_size=3))
def test_every_option_is_covered_or_else_blamed(faults):
    works = {f"c{c}": {f"o{o}": ok for o, ok in enumerate([*each, True])} for c, each in enumerate(faults)}
    network = nn.Sequential(*(choice(name, **options) for name, options in works.items()))
    designs, broken = covering(network, lambda design: 1 / all(works[name][o] for name, o in design.items()))
    used, blamed = {pair for design in designs for pair in design.items()}, {part[0] for part in broken}
    for name, options in works.items():
        for option, ok in options.items():
            assert ((name, option) in used, (name, option) in blamed) == (ok, not ok)


def test_a_real_table_is_saved_and_leaves_the_network_and_the_process_alone(tmp_path):
    network = nn.Sequential(Choice("a", {"norm": nn.BatchNorm2d(1), "skip": nn.Identity()}), nn.Flatten())
    threads, path = torch.get_num_threads(), tmp_path / "new" / "table.json"
    found = table.measure(network, SHAPE, 1, CPU, threads + 1, seconds=0)
    assert network.training and network[0].route is None and torch.get_num_threads() == threads
    assert {name: list(each) for name, each in found.options.items()} == menu(network)
    assert found.hardware and found.energy_source and not found.notes
    found.save(path)
    assert table.LatencyTable.load(path) == found
    for text, message in [(json.dumps({"format": 2}), "another version"), ("{", "not a latency"), ("[1]", "not a")]:
        path.write_text(text)
        with pytest.raises(TaskError, match=message):
            table.LatencyTable.load(path)


def test_size_counts_buffers_and_a_shared_weight_once():
    layer = nn.Linear(10, 10)
    assert model_mb(nn.Sequential(layer, layer, nn.BatchNorm1d(10))) == (110 * 4 + 40 * 4 + 8) / 1e6


def test_a_gpus_energy_is_its_counters_difference_or_else_called_an_estimate(monkeypatch, tmp_path):
    monkeypatch.setattr(energy, "RAPL", tmp_path)
    monkeypatch.setattr(energy, "NVML", str(tmp_path / "missing.so"))
    seconds = itertools.count(step=2)
    monkeypatch.setattr(energy, "time", SimpleNamespace(perf_counter=seconds.__next__, process_time=lambda: 0))
    meter = energy.Meter("GPU-1")
    assert meter.joules() == 2 * energy.WATTS_A_GPU and meter.source.count("estimate") == 2

    counts = iter([2**40, 2**40 + 3_600_000])

    def count(device, millijoules):
        millijoules._obj.value = next(counts)
        return 0

    nvml = SimpleNamespace(
        nvmlInit_v2=lambda: 0,
        nvmlDeviceGetHandleByUUID=lambda uuid, device: uuid != b"GPU-1",
        nvmlDeviceGetTotalEnergyConsumption=count,
    )
    monkeypatch.setattr(energy.ctypes, "CDLL", lambda name: nvml)
    meter = energy.Meter("GPU-1")
    assert meter.joules() == pytest.approx(3600) and meter.source.startswith("NVML")
    assert "NVML" not in energy.Meter("GPU-2").source
