"""Each metric source in a whole study, here and in worker pods, and the queries against a real Prometheus."""

import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from halvard_trial.sources.base import Unreadable
from tests.support import studies
from tests.support.cluster import eventually, obstacle
from tests.support.cluster.prometheus import ADDRESS, PASSWORD, Prometheus, on_loopback
from tests.support.local import run_here
from tests.worker.harness import Reading, free_ports, serving

# The first trial is good. The second is poor and never ends, so the study completes only if that is pruned.
PROGRAM = """
import base64, http.server, json, os, sys, time
source, number, path, port = sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4])
print("loss=99")

class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f'epoch {epoch}\\nloss{{trial="{sys.argv[5]}"}} {loss}\\n'.encode())

server = source in ("endpoint", "prometheus") and http.server.HTTPServer(("", port), Page)
for epoch in (1, 2) if number else (1, 2, 3):
    loss = number + 0.75 / epoch
    if source == "patterns":
        print(f"round {epoch} gave {loss}")
    elif source == "file":
        print(json.dumps({"epoch": str(epoch), "loss": str(loss)}), file=open(path, "a"), flush=True)
    for _ in range(epoch if server else 0):
        server.handle_request()
if source == "tensorboard":
    os.mkdir(path)
    open(path + "/events.out.tfevents.1", "wb").write(base64.b64decode(os.environ[f"EVENTS_{number}"]))
while number:
    server.handle_request() if server else time.sleep(1)
"""
SPEC = {
    "fidelity": {"name": "epoch", "max": 3},
    "search": {"sampler": "random", "scheduler": "asha"},
    "budget": {"trials": 2, "failedTrials": 1},
}
SOURCES = ("patterns", "file", "tensorboard", "endpoint", "prometheus")
PATH = "$(trial.directory)/metrics"


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    from torch.utils.tensorboard import SummaryWriter

    events = []
    for number in (0, 1):
        with SummaryWriter(folder := tmp_path_factory.mktemp("events")) as writer:
            for epoch in range(1, 4 - number):
                writer.add_scalar("loss", number + 0.75 / epoch, epoch)
        events.append(
            {"name": f"EVENTS_{number}", "value": base64.b64encode(next(folder.iterdir()).read_bytes()).decode()}
        )

    def reading(source, port, server):
        metrics = {
            "patterns": [r"round (?P<epoch>\d+) gave (?P<loss>\S+)"],
            "endpoint": {"port": port, "interval": "50ms"},
            "prometheus": server | {"interval": "100ms"},
        }
        return {
            "command": ["python3", "-c", PROGRAM, source, "$(trial.number)", PATH, str(port), "$(trial.name)"],
            "env": events,
            "metrics": {source: metrics.get(source, PATH)},
        }

    return reading


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A Prometheus behind TLS and a password. It scrapes `page`, as it would a Pushgateway, and a program's port."""
    if reason := obstacle():
        pytest.skip(reason)
    page, port = {}, free_ports(1)
    with (
        serving(lambda _: (200, "".join(f"{series} {value}\n" for series, value in [*page.items()]), {})) as gateway,
        on_loopback([gateway, port], tmp_path_factory.mktemp("prometheus")) as server,
    ):
        yield server | {"usernameEnv": "NAME", "passwordEnv": "PASSWORD"}, page, port


def side_by_side(play):
    with ThreadPoolExecutor(len(SOURCES)) as threads:
        list(threads.map(play, SOURCES))


def check(trials):
    assert studies.phases(trials) == ["Succeeded", "Pruned"], trials
    assert (trials[0]["status"]["metrics"], trials[0]["status"]["resource"]) == ({"loss": 0.25}, 3)


def test_each_source_in_a_worker_pod(cluster, start_operator, namespace, python_image, trial, tmp_path_factory):
    def play(source):
        queries = {"loss": 'loss{pod="$(HOSTNAME)"}', "epoch": 'max(epoch{pod="$(HOSTNAME)"})'}
        ports = [{"name": "scraped" if source == "prometheus" else "own", "containerPort": 8000}]
        template = trial(source, 8000, {"url": f"http://{ADDRESS}", "queries": queries}) | {
            "image": python_image,
            "reuse": source in ("endpoint", "prometheus"),
            "podTemplate": {"spec": {"containers": [{"name": "trial", "ports": ports}]}},
        }
        cluster.apply(studies.study(source, template, **SPEC), namespace)
        check(studies.finish(cluster, namespace, source))

    selection = {"selector": {}, "podMetricsEndpoints": [{"port": "scraped"}]}
    monitor = {"metadata": {"name": "programs"}, "spec": selection}
    with Prometheus.start(cluster, [monitor], {"groups": []}, tmp_path_factory.mktemp("prometheus")):
        start_operator()
        side_by_side(play)


@pytest.mark.cluster
def test_each_source_on_this_machine(local, trial, tmp_path):
    def run(source):
        server, _, port = local
        server = server | {"queries": {"loss": 'loss{trial="$(trial.name)"}', "epoch": "epoch"}}
        template = trial(source, port if source == "prometheus" else free_ports(1), server)
        template["env"] = [*template["env"], {"name": "NAME", "value": "me"}, {"name": "PASSWORD", "value": PASSWORD}]
        (manifest := tmp_path / f"{source}.yaml").write_text(json.dumps(studies.study(source, template, **SPEC)))
        check(run_here(manifest, tmp_path / ".halvard" / source))

    side_by_side(run)


@pytest.mark.cluster
class TestQueries:
    @pytest.fixture(autouse=True)
    def _prepare(self, local):
        self.server, self.page, _ = local
        self.page.clear()

    def follow(self, query, password=PASSWORD, params=None, **settings):
        server = self.server | {"queries": {"loss": query}, "interval": "50ms", "wait": "2m"} | settings
        source = {"prometheus": {key: value for key, value in server.items() if value}}
        return Reading({"NAME": "me", "PASSWORD": password}, source=source, params=params or {})

    def offer(self, series, value):
        """Returns once Prometheus has scraped it."""
        self.page[series] = value
        api, now = self.follow("1").source._api, time.time()
        eventually(lambda: api.query(f"{series} == {value} and timestamp({series}) > {now}"), interval=0.05)

    def test_it_waits_for_the_last_sample(self):
        self.offer("last", 9)
        reading = self.follow("avg(last) + 0 * on() group_left max(up)")
        self.offer("last", 2)
        assert reading.poll() == [(None, 2)]
        self.page["last"] = 1
        assert reading.finish() == [(None, 2), (None, 1)]

    def test_the_last_sample_of_a_series_that_has_gone_counts(self):
        reading = self.follow("sum(gone)")
        self.offer("gone", 3)
        self.page.clear()
        eventually(lambda: not reading.source._api.query("gone"), interval=0.05)
        assert reading.finish() == [(None, 3)]

    def test_a_clock_that_is_ahead_of_the_servers_loses_no_sample(self, monkeypatch):
        real = time.time
        monkeypatch.setattr("halvard_trial.sources.prometheus.time.time", lambda: real() + 3600)
        reading = self.follow("skewed")
        reading.poll()
        self.page["skewed"] = 4
        assert reading.finish() == [(None, 4)]

    @pytest.mark.parametrize(
        ("query", "words"), [("left", "what an earlier run left: left"), ("absent_1", "no series")]
    )
    def test_an_earlier_trials_value_does_not_count_although_it_is_scraped_again(self, query, words):
        self.offer("left", 0.1)
        reading = self.follow(query, wait="100ms")
        self.offer("left", 0.1)
        assert reading.finish() == []
        assert words in reading.warnings

    @pytest.mark.parametrize("query", ['odd{name="$(x)"}', "odd{name=~'$(x)'} # $(x)"])
    def test_a_value_stays_text(self, query):
        text = """a"} or up{b='.* \\d\n$(x)|é"""
        reading = self.follow(query, params={"x": text})
        self.page.update({f"odd{{name={json.dumps(text, ensure_ascii=False)}}}": len(query), 'odd{name="é"}': 1})
        assert reading.finish() == [(None, len(query))]

    @pytest.mark.parametrize(
        ("query", "settings", "words"),
        [
            ("up", {}, "gives 2 series"),
            ("sum(up", {}, "refused the query"),
            ("up", {"password": "wrong"}, "refused access"),
            ("up", {"caFile": None}, "is not trusted"),
        ],
    )
    def test_what_waiting_cannot_mend_is_a_failure(self, query, settings, words):
        with pytest.raises(Unreadable, match=words):
            self.follow(query, **settings).finish()
