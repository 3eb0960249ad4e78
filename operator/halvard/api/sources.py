"""Where a program's metrics are read, if not from its output in the usual forms."""

import re
from collections.abc import Iterator
from typing import Annotated

from halvard.api.base import Model
from halvard.api.duration import Duration, duration_rule
from halvard.api.rules import Check, Problem, Rule, Schema
from halvard_trial.duration import seconds

Text = Annotated[str, Schema(minLength=1, maxLength=4096)]
Variable = Annotated[
    str, Schema(maxLength=253, pattern="^[A-Za-z_][A-Za-z0-9_]*$", hint="the name of an environment variable")
]
Url = Annotated[
    str,
    Schema(
        maxLength=2048,
        pattern='^https?://[!-"$-.0->A-~]+(/[!-"$->@-~]*)?$',
        hint="an http:// or https:// address with no user, password or query, such as http://prometheus:9090",
    ),
]
UrlPath = Annotated[str, Schema(maxLength=1024, pattern="^/[!-~]*$", hint="a path such as /metrics")]

_PLACES = ("file", "tensorboard", "endpoint", "prometheus")
_LAST_READ_SECONDS = 15.0


class Endpoint(Model):
    """A page in Prometheus's text format that the program serves. It is read on the loopback address."""

    port: Annotated[int, Schema(minimum=1, maximum=65535)]
    """The port on which the program listens."""
    path: UrlPath = "/metrics"
    """The page's path."""
    interval: Duration = "250ms"
    """How often it is read. The program should stay up for longer than this after its last value."""

    rules = (duration_rule("interval"),)


class Prometheus(Model):
    """A Prometheus server, which is queried from the trial's pod."""

    url: Url
    """The server's address, without `/api/v1`."""
    queries: Annotated[dict[str, Text], Schema(minProperties=1, maxProperties=16)]
    """For each metric, PromQL that gives one series. `$(trial.name)`, `$(HOSTNAME)` and the like are filled in."""
    interval: Duration = "5s"
    """How often they are evaluated."""
    wait: Duration = "1m"
    """How long to wait for the last sample once the program has ended. Make it longer than the scrape interval."""
    token_env: Variable | None = None
    """The environment variable that holds a bearer token."""
    username_env: Variable | None = None
    """The environment variable that holds the user's name, for basic authentication."""
    password_env: Variable | None = None
    """The environment variable that holds the password."""
    ca_file: Text | None = None
    """A PEM file with the authorities to trust, in place of the image's."""

    rules = (
        duration_rule("interval"),
        duration_rule("wait"),
        Rule(
            "passwordEnv",
            "and usernameEnv go together; give both or neither",
            "has(self.usernameEnv) == has(self.passwordEnv)",
            lambda server: bool(server.username_env) == bool(server.password_env),
        ),
        Rule(
            "tokenEnv",
            "cannot go with usernameEnv and passwordEnv; keep one way to authenticate",
            "!has(self.tokenEnv) || !has(self.usernameEnv)",
            lambda server: not (server.token_env and server.username_env),
        ),
    )


def _fault(pattern: str) -> str | None:
    if re.search(r"\[:\^?[a-z]+:\]", pattern):  # Python would take it for a set of letters and a colon
        return r"has a class such as [:digit:], which Python's re lacks; write \d, \s, \w or a range"
    try:
        compiled = re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        return f"is not a regular expression for Python's re ({error}); correct it"
    if not compiled.groupindex and compiled.groups < 2:
        return r"needs two groups, a name and a value, or named groups; for example loss is (?P<loss>\S+)"
    return None


def _bad_patterns(source: "MetricSource") -> Iterator[Problem]:
    for index, pattern in enumerate(source.patterns or []):
        if fault := _fault(pattern):
            yield Problem(f"patterns[{index}]", fault)


class MetricSource(Model):
    """Where and how the metrics are read. The default is the program's output."""

    patterns: Annotated[list[Text], Schema(minItems=1, maxItems=16)] | None = None
    """Regular expressions that find the metrics in the output, or in `file`. Each has two groups, a name and a value,
    or groups that are named after metrics."""
    file: Text | None = None
    """A text or JSON-lines file that the program writes."""
    tensorboard: Text | None = None
    """A folder in which the program writes TensorBoard event files."""
    endpoint: Endpoint | None = None
    prometheus: Prometheus | None = None

    rules = (
        Rule(
            "",
            "can have only one of file, tensorboard, endpoint and prometheus; remove the others",
            f"[{', '.join(f'has(self.{place})' for place in _PLACES)}].filter(given, given).size() <= 1",
            lambda source: sum(getattr(source, place) is not None for place in _PLACES) <= 1,
        ),
        Rule(
            "patterns",
            "apply only to the output or a file; remove them",
            "!has(self.patterns) || !(has(self.tensorboard) || has(self.endpoint) || has(self.prometheus))",
            lambda source: not source.patterns or source.is_output or source.file,
        ),
        Check("patterns", "each must be a regular expression with two groups, or with named groups", _bad_patterns),
    )

    @property
    def path(self) -> str | None:
        """The file or folder that the program writes, if any."""
        return self.file or self.tensorboard

    @property
    def is_output(self) -> bool:
        return all(getattr(self, place) is None for place in _PLACES)

    @property
    def last_wait(self) -> float:
        """How many seconds the last read may take, once the program has ended."""
        return 0.0 if self.is_output else _LAST_READ_SECONDS + (seconds(self.prometheus.wait) if self.prometheus else 0)
