"""Studies with metric sources, to accept and to refuse."""

from tests.api.manifests import Bad, Changes

SERVER = {"url": "https://metrics.example:9090/prometheus", "queries": {"loss": 'loss{pod="$(HOSTNAME)"}'}}
BASIC = {"usernameEnv": "USER", "passwordEnv": "PASSWORD"}


def metrics(**source) -> Changes:
    return {"trial.metrics": source}


def server(**changes) -> Changes:
    return metrics(prometheus=SERVER | changes)


GOOD: dict[str, Changes] = {
    "patterns": metrics(patterns=[r"{name: ([\w|-]+), value: ((-?\d+)(\.\d+)?)}", r"loss is (?P<loss>\S+)"]),
    "file": metrics(file="$(trial.directory)/log.txt", patterns=[r"(\w+) (\S+)"]),
    "tensorboard": metrics(tensorboard="runs"),
    "endpoint": metrics(endpoint={"port": 8000}),
    "prometheus": server(tokenEnv="TOKEN", caFile="/etc/ca.pem", wait="2m"),
    "prometheus-with-password": server(url="http://[::1]:9090", **BASIC),
}
BAD: dict[str, Bad] = {
    "two-sources": Bad(metrics(file="log", endpoint={"port": 80}), "trial.metrics", "only one"),
    "patterns-for-events": Bad(metrics(tensorboard="a", patterns=["(a)(1)"]), "trial.metrics.patterns", "remove"),
    "broken-pattern": Bad(metrics(patterns=["(a)(1)", "(a"]), "trial.metrics.patterns[1]", "missing )", False),
    "one-group": Bad(metrics(patterns=[r"loss (\S+)"]), "trial.metrics.patterns[0]", "two groups", False),
    "posix-class": Bad(metrics(patterns=["(a) ([[:digit:]]+)"]), "trial.metrics.patterns[0]", "range", False),
    "endpoint-interval": Bad(
        metrics(endpoint={"port": 80, "interval": "0s"}), "trial.metrics.endpoint.interval", "above zero"
    ),
    "shared-port": Bad(metrics(endpoint={"port": 80}) | {"trial.perWorker": 2}, "trial.perWorker", "each other", False),
    "password-in-url": Bad(server(url="http://me:secret@server"), "trial.metrics.prometheus.url", "password"),
    "file-as-url": Bad(server(url="file:///metrics"), "trial.metrics.prometheus.url", "https://"),
    "no-password": Bad(server(usernameEnv="USER"), "trial.metrics.prometheus.passwordEnv", "both"),
    "two-credentials": Bad(server(tokenEnv="TOKEN", **BASIC), "trial.metrics.prometheus.tokenEnv", "one way"),
}
