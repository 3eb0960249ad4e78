"""Calls to the API server, through the official asynchronous client but in plain dicts.

That client retries no write and has a five-minute time-out, so both are done here. Every call that the operator makes
is safe to repeat: names are chosen before a create, and an update names the version that it replaces.
"""

import asyncio
import json
import logging
import os
import random
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self
from urllib.request import getproxies

import aiohttp
from kubernetes.aio import config
from kubernetes.aio.client.api_client import ApiClient
from kubernetes.aio.client.configuration import Configuration

from halvard.api.base import API_VERSION

Body = dict[str, Any]

OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
TIMEOUT = aiohttp.ClientTimeout(total=30)
STREAM_TIMEOUT = aiohttp.ClientTimeout(connect=30, sock_read=60)
LONGEST_PAUSE = 5
PAGE = 500
ROOTS = {"studies": f"/apis/{API_VERSION}", "trials": f"/apis/{API_VERSION}", "leases": "/apis/coordination.k8s.io/v1"}

log = logging.getLogger(__name__)


class ApiError(Exception):
    """A refusal, in the API server's words."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def path(plural: str, namespace: str | None, *rest: str) -> str:
    return "/".join([ROOTS.get(plural, "/api/v1"), *(["namespaces", namespace] if namespace else []), plural, *rest])


class Api:
    def __init__(self, client: ApiClient, namespace: str) -> None:
        self._client, self.namespace = client, namespace

    @classmethod
    async def connect(cls) -> Self:
        # Where it trusts the environment, aiohttp goes to a thread twice in each call, to read .netrc and the proxies.
        settings = Configuration(client_session_kwargs={"trust_env": bool(getproxies())})
        settings.connection_pool_maxsize = 0  # no limit, since each log that is followed keeps a connection
        if "KUBERNETES_SERVICE_HOST" in os.environ:
            config.load_incluster_config(settings)
            return cls(ApiClient(settings), OWN_NAMESPACE.read_text())
        await config.load_kube_config(client_configuration=settings, persist_config=False)
        return cls(ApiClient(settings), config.list_kube_config_contexts()[1]["context"].get("namespace", "default"))

    async def close(self) -> None:
        await self._client.close()

    async def get(self, at: str) -> Body | None:
        return await self._call("GET", at, absent=404)

    async def list(self, at: str, selector: str = "") -> AsyncIterator[Body]:
        token, seen = "", set()
        while True:
            query = {"limit": PAGE, "labelSelector": selector, "continue": token}
            if not (page := await self._call("GET", at, query=query, absent=410 if token else None)):
                token = ""  # it has expired, so the list starts again
                continue
            for item in page["items"]:
                if (uid := item["metadata"]["uid"]) not in seen:
                    seen.add(uid)
                    yield item
            if not (token := page["metadata"].get("continue")):
                return

    async def create(self, at: str, body: Body, *, insist: bool = True) -> Body | None:
        """None if it exists already. Unless it is to insist, a server's error is raised like a refusal."""
        return await self._call("POST", at, body, query={"fieldValidation": "Strict"}, absent=409, insist=insist)

    async def patch(self, at: str, operations: Any) -> Body | None:
        """A JSON patch. None if the object is gone."""
        return await self._call("PATCH", at, operations, absent=404)

    async def put(self, at: str, body: Body) -> Body | None:
        return await self._call("PUT", at, body)

    async def delete(self, at: str) -> Body | None:
        """With what it owns, which a Job would otherwise leave behind."""
        return await self._call("DELETE", at, query={"propagationPolicy": "Background"}, absent=404)

    async def stream(self, at: str, query: Body) -> AsyncIterator[bytes]:
        """It is not tried again. One that breaks, or is silent for long, raises ApiError like a refusal."""
        try:
            async with (await self._open("GET", at, None, query, STREAM_TIMEOUT)).response as reply:
                if reply.status >= 300:
                    raise ApiError(reply.status, _explanation(await reply.read())[1])
                async for chunk in reply.content.iter_any():
                    yield chunk
        except (aiohttp.ClientError, OSError) as error:
            raise ApiError(503, repr(error)) from error

    async def _call(
        self,
        method: str,
        at: str,
        body: Any = None,
        *,
        query: Body | None = None,
        absent: int | None = None,
        insist: bool = True,
    ) -> Body | None:
        pause = 0.1
        while True:
            try:
                status, text, wait = await self._send(method, at, body, query or {})
            except (aiohttp.ClientError, OSError) as error:
                status, text, wait = 503, repr(error), 0
            if status < 300:
                return dict(json.loads(text))
            reason, message = _explanation(text)
            # A create's conflict, unlike "already exists", means that two writers met, as they do on a quota's counter.
            busy = status == 429 or (status >= 500 and insist) or (reason == "Conflict" and method == "POST")
            # A server that has just started knows no accounts or roles yet.
            stranger = status == 401 or (status == 403 and "forbidden: User" in message)
            if not (busy or (stranger and pause < LONGEST_PAUSE)):
                if status == absent:
                    return None
                raise ApiError(status, message)
            log.warning("%s %s will be tried again: %s", method, at, message)
            await asyncio.sleep(max(wait, pause * random.uniform(0.5, 1)))
            pause = min(2 * pause, LONGEST_PAUSE)

    async def _send(self, method: str, at: str, body: Any, query: Body) -> tuple[int, bytes | str, float]:
        reply = await self._open(method, at, body, query, TIMEOUT)
        retry_after = reply.headers.get("Retry-After", "")
        return reply.status, await reply.read(), int(retry_after) if retry_after.isdigit() else 0

    async def _open(self, method: str, at: str, body: Any, query: Body, timeout: aiohttp.ClientTimeout) -> Any:
        headers = {"Content-Type": "application/json-patch+json" if method == "PATCH" else "application/json"}
        _, url, headers, _, _ = await self._client.param_serialize(
            method, at, query_params=list(query.items()), header_params=headers, auth_settings=["BearerToken"]
        )
        return await self._client.call_api(method, url, headers, body, _request_timeout=timeout)


def _explanation(text: bytes | str) -> tuple[str, str]:
    try:
        status = json.loads(text)
        return status.get("reason", ""), status["message"]
    except (ValueError, KeyError, AttributeError):  # from a proxy, or from no one
        return "", repr(text[:200])
