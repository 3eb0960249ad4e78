"""The API server as the user's kubeconfig reaches it. Replies are plain JSON, which the client's models would slow."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from kubernetes import client, config
from pydantic import ValidationError
from pydantic_core import from_json
from urllib3 import Timeout
from urllib3.exceptions import HTTPError

from halvard.api.base import API_VERSION

PAGE_SIZE = 500
TIMEOUT = Timeout(connect=5, read=60)
PATIENT = Timeout(connect=5, read=24 * 3600)  # a trial may print nothing for hours


class ClusterError(Exception):
    """The cluster cannot be reached, or will not give what was asked."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, namespace: str | None, context: str | None) -> None:
        self._api, current = _connect(context)
        self._context = current["name"]  # so that `kubectl config use-context` never moves it to another cluster
        self.namespace: str = namespace or current["context"].get("namespace") or "default"

    def path(self, plural: str, name: str = "") -> str:
        root = "/api/v1" if plural == "pods" else f"/apis/{API_VERSION}"
        return f"{root}/namespaces/{quote(self.namespace, safe='')}/{plural}/{quote(name, safe='')}".rstrip("/")

    def ask(self, path: str, query: dict[str, Any] | None = None, *, patch: object = None) -> Any:
        with self._reaching():
            return from_json(self._send(path, query or {}, patch).data)

    def find(self, plural: str, name: str) -> Any:
        try:
            return self.ask(self.path(plural, name))
        except ClusterError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def pages(self, plural: str, query: dict[str, Any]) -> Iterator[Any]:
        token = ""
        while True:
            page = self.ask(self.path(plural), query | {"limit": PAGE_SIZE, "continue": token})
            yield page
            if not (token := page["metadata"].get("continue")):
                return

    def lines(self, path: str, query: dict[str, Any], *, patient: bool = False) -> Iterator[bytes]:
        with self._reaching(), self._send(path, query, timeout=PATIENT if patient else TIMEOUT) as reply:
            yield from reply

    def _send(self, path: str, query: dict[str, Any], patch: object = None, timeout: Timeout = TIMEOUT) -> Any:
        reply = self._send_once(path, query, patch, timeout)
        if reply.status == HTTPStatus.UNAUTHORIZED:  # a token or a certificate may have run out, or been replaced
            reply.drain_conn()
            self._api, _ = _connect(self._context)
            reply = self._send_once(path, query, patch, timeout)
        if reply.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise ClusterError(f"The cluster at {self._host} answered: {_explanation(reply)}", reply.status)
        return reply

    def _send_once(self, path: str, query: dict[str, Any], patch: object, timeout: Timeout) -> Any:
        api = self._api
        headers = {auth["key"]: auth["value"] for auth in api.configuration.auth_settings().values() if auth["value"]}
        return api.rest_client.pool_manager.request(
            "GET" if patch is None else "PATCH",
            f"{self._host}{path}?{urlencode(query)}",
            body=None if patch is None else json.dumps(patch),
            headers=api.default_headers | headers | {"Content-Type": "application/json-patch+json"},
            timeout=timeout,
            preload_content=False,
        )

    @property
    def _host(self) -> str:
        return str(self._api.configuration.host)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (HTTPError, ValueError) as error:
            raise ClusterError(f"Cannot reach the cluster at {self._host}: {error}") from error


@contextmanager
def understood() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise ClusterError(f"This Halvard cannot read the study, and may be too old for it: {error}") from error


def _connect(context: str | None) -> tuple[Any, dict[str, Any]]:
    """A client, and the context that it has."""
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
    return client.ApiClient(settings), loader.current_context


def _explanation(reply: Any) -> str:
    try:
        return str(json.loads(reply.data)["message"])
    except (TypeError, ValueError, KeyError):
        return f"{reply.status} {reply.reason}"
