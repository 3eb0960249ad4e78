"""Instant queries to a Prometheus server."""

from __future__ import annotations

import base64
import json
import ssl
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from halvard_trial.sources import web
from halvard_trial.sources.base import Unreadable

_FIELD = "trial.metrics.prometheus"


class Api:
    def __init__(self, server: Mapping[str, Any], env: Mapping[str, str], authorities: Path | None) -> None:
        self.url: str = server["url"].rstrip("/")
        self._headers = _authorization(server, env)
        try:
            self._tls = ssl.create_default_context(cafile=authorities) if self.url.startswith("https:") else None
        except OSError as problem:
            raise Unreadable(f"{_FIELD}.caFile: cannot load {authorities}: {problem}") from None

    def query(self, expression: str, time: float | None = None) -> list[dict[str, Any]]:
        """The series of the result. A scalar is one without labels."""
        arguments = {"query": expression} | ({} if time is None else {"time": f"{time:.3f}"})
        status, body = web.get(f"{self.url}/api/v1/query?{urlencode(arguments)}", self._headers, self._tls)
        if status >= 500 or status in (408, 429):
            raise web.Unavailable(f"HTTP {status}")
        if status in (401, 403):
            remedy = f"check {_FIELD}.tokenEnv, or usernameEnv and passwordEnv"
            raise Unreadable(f"{self.url} refused access with HTTP {status}; {remedy}")
        if 300 <= status < 400:
            raise Unreadable(f"{self.url} redirects, which is not followed; give the final address as {_FIELD}.url")
        try:
            answer = json.loads(body)
            if answer["status"] != "success":
                raise Unreadable(f"{self.url} refused the query: {answer['error']}; correct {expression}")
            result = answer["data"]["result"]
            return [{"metric": {}, "value": result}] if answer["data"]["resultType"] == "scalar" else list(result)
        except (ValueError, KeyError, TypeError):
            raise Unreadable(f"{self.url} does not answer as Prometheus (HTTP {status}); check {_FIELD}.url") from None


def _authorization(server: Mapping[str, Any], env: Mapping[str, str]) -> dict[str, str]:
    def secret(field: str) -> str:
        value = env.get(server[field], "").strip("\r\n")  # a Secret that was made from a file ends with a line break
        if not (value and value.isprintable()):
            raise Unreadable(f"{_FIELD}.{field}: {server[field]} must hold one line of text; set it in trial.env")
        return value

    if "tokenEnv" in server:
        return {"Authorization": f"Bearer {secret('tokenEnv')}"}
    if "usernameEnv" in server:
        pair = f"{secret('usernameEnv')}:{secret('passwordEnv')}"
        return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
    return {}
