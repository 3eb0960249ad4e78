"""Reads a study from a cluster, for the command line."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, takewhile
from typing import Any

from kubernetes import client, config
from pydantic import ValidationError
from urllib3.exceptions import HTTPError

from halvard.api import names
from halvard.api.base import GROUP, VERSION, Params
from halvard.api.study import Study
from halvard.api.template import CONTAINER
from halvard.api.trial import Trial
from halvard.api.workload import kind_name
from halvard.kube.workloads.roles import Roles
from halvard_trial import mirror
from halvard_trial.protocol import banner

PAGE_SIZE = 500
TIMEOUTS = (5, 60)  # to connect, and to read
FOLLOW_TIMEOUTS = (5, 24 * 3600)  # a trial may print nothing for hours


class ClusterError(Exception):
    """The cluster cannot be reached, or will not give what was asked."""


class ClusterReader:
    def __init__(self, name: str, namespace: str | None, context: str | None) -> None:
        self._api, default_namespace = _connect(context)
        self._objects = client.CustomObjectsApi(self._api)
        self._namespace = namespace or default_namespace
        with self._asking():
            found = self._get("studies", name)
            if found is None:
                raise ClusterError(f"The cluster has no study {name} in the namespace {self._namespace}.")
            self._study = Study.model_validate(found)
        for result in filter(None, [self._study.status.best, *(self._study.status.front or [])]):
            self._restore_floats(result.params)

    def study(self) -> Study:
        return self._study

    def trials(self) -> list[Trial]:
        trials: list[Trial] = []
        token = None
        with self._asking():
            while token != "":
                page = self._objects.list_namespaced_custom_object(
                    GROUP,
                    VERSION,
                    self._namespace,
                    "trials",
                    label_selector=f"{names.UID_LABEL}={self._study.metadata.uid}",
                    limit=PAGE_SIZE,
                    _continue=token,
                    _request_timeout=TIMEOUTS,
                )
                trials += map(self._as_trial, page["items"])
                token = page["metadata"].get("continue", "")
        return sorted(trials, key=lambda trial: trial.spec.number)

    def trial(self, number: int) -> Trial | None:
        with self._asking():
            found = self._get("trials", names.trial_name(self._study.metadata, number))
            return None if found is None else self._as_trial(found)

    def log(self, trial: Trial, *, follow: bool) -> Iterator[bytes] | None:
        """None unless the trial is running, since a pod's log goes with the pod."""
        while follow and trial.status.phase == "Pending" and (latest := self.trial(trial.spec.number)):
            trial = latest
            time.sleep(1)
        if trial.status.phase != "Running" or trial.status.worker is None:
            return None
        return self._log_of_latest_run(trial.status.worker, trial.spec.number, follow)

    def _log_of_latest_run(self, worker: str, number: int, follow: bool) -> Iterator[bytes]:
        # A worker runs trial after trial, and perhaps this one twice, so a first pass looks for the last start.
        # With no banner the log has been rotated, and begins within this trial.
        starts = [index + 1 for index, line in enumerate(self._worker_log(worker, False)) if _announced(line) == number]
        lines = islice(self._worker_log(worker, follow), max(starts, default=0), None)
        return takewhile(lambda line: _announced(line) is None, lines)

    def _worker_log(self, worker: str, follow: bool) -> Iterator[bytes]:
        pod, _, slot = worker.partition("/")  # it has a slot where trials share a pod
        lines = self._pod_log(pod, follow)
        return mirror.of_slot(lines, int(slot)) if slot else lines

    def _pod_log(self, pod: str, follow: bool) -> Iterator[bytes]:
        core = client.CoreV1Api(self._api)
        with self._asking():
            yield from core.read_namespaced_pod_log(
                pod,
                self._namespace,
                container=self._container(core, pod),
                follow=follow,
                _preload_content=False,
                _request_timeout=FOLLOW_TIMEOUTS if follow else TIMEOUTS,
            )

    def _container(self, core: Any, pod: str) -> str:
        trial = self._study.spec.trial
        if not (trial and trial.resource):
            return CONTAINER
        reply = core.read_namespaced_pod(pod, self._namespace, _preload_content=False, _request_timeout=TIMEOUTS)
        body = json.loads(reply.data)
        reporting = Roles(trial, "", kind_name(trial.resource)).containers(body) or body["spec"]["containers"]
        return str(reporting[-1]["name"])

    def _get(self, plural: str, name: str) -> Any:
        try:
            return self._objects.get_namespaced_custom_object(
                GROUP, VERSION, self._namespace, plural, name, _request_timeout=TIMEOUTS
            )
        except client.ApiException as error:
            if error.status != 404:
                raise
            return None

    def _as_trial(self, resource: Any) -> Trial:
        trial = Trial.model_validate(resource)
        self._restore_floats(trial.spec.params)
        return trial

    def _restore_floats(self, params: Params) -> None:
        """The API server stores 1.0 as 1."""
        for parameter in self._study.spec.parameters:
            if parameter.type == "float" and parameter.name in params:
                params[parameter.name] = float(params[parameter.name])

    @contextmanager
    def _asking(self) -> Iterator[None]:
        host = self._api.configuration.host
        try:
            yield
        except client.ApiException as error:
            raise ClusterError(f"The cluster at {host} answered: {_explanation(error)}") from error
        except HTTPError as error:
            raise ClusterError(f"Cannot reach the cluster at {host}: {error}") from error
        except ValidationError as error:
            raise ClusterError(f"This Halvard cannot read the study, and may be too old for it: {error}") from error


def _connect(context: str | None) -> tuple[Any, str]:
    """A client, and the context's namespace."""
    settings = client.Configuration()
    settings.retries = False
    try:
        files = config.kube_config.KubeConfigMerger(config.KUBE_CONFIG_DEFAULT_LOCATION)
        if files.config is None:
            raise FileNotFoundError("it does not exist.")
        loader = config.kube_config.KubeConfigLoader(files.config, active_context=context, config_base_path=None)
        loader.load_and_set(settings)
    except Exception as error:  # a malformed file raises nearly anything
        raise ClusterError(f"Cannot use the kubeconfig {config.KUBE_CONFIG_DEFAULT_LOCATION}: {error}") from error
    return client.ApiClient(settings), loader.current_context["context"].get("namespace") or "default"


def _explanation(error: Any) -> str:
    try:
        return str(json.loads(error.body)["message"])
    except (TypeError, ValueError, KeyError):
        return f"{error.status} {error.reason}"


def _announced(line: bytes) -> int | None:
    """The number of the trial whose banner this line is."""
    digits = re.search(rb"\d{1,9}", line)
    return int(digits[0]) if digits and line.rstrip() == banner(int(digits[0])).encode() else None
