"""Asks the API server where objects of a kind are kept."""

import contextlib
from collections.abc import AsyncIterator, Collection

from halvard.api.base import Metadata
from halvard.kube import children
from halvard.kube.api import Api, ApiError, Body


async def collection(api: Api, api_version: str, kind: str, namespace: str | None) -> str | None:
    """None if the cluster serves no such kind within namespaces."""
    return (await _collections(api, api_version, namespace)).get(kind)


async def owned(api: Api, study: Metadata, kinds: Collection[str]) -> AsyncIterator[tuple[str, Body]]:
    """A study's objects of these kinds, each with its collection. Its spec may by now name another kind."""
    groups: list[Body] = [{"name": "", "versions": [{"groupVersion": "v1"}]}, *(await api.get("/apis") or {})["groups"]]
    for group in groups:
        wanted = {kind for kind, _, of in (name.partition(".") for name in kinds) if of == group["name"]}
        for version in (version["groupVersion"] for version in group["versions"] if wanted):
            places = await _collections(api, version, study.namespace)
            for kind in wanted & places.keys():
                wanted.remove(kind)
                with contextlib.suppress(ApiError):  # a kind that the operator may not list, it has not created
                    async for body in api.list(places[kind], children.selector(study)):
                        yield places[kind], body | {"apiVersion": version, "kind": kind}


async def _collections(api: Api, api_version: str, namespace: str | None) -> dict[str, str]:
    root = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
    served = (await api.get(root) or {}).get("resources", [])
    whole = (each for each in served if each["namespaced"] and "/" not in each["name"])
    return {each["kind"]: f"{root}/namespaces/{namespace}/{each['name']}" for each in whole}
