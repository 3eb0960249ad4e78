"""Runs the shipped health check as Argo CD does: in Lua 5.1, with no library of strings."""

from typing import Any

from lupa.lua51 import LuaRuntime

from tests.support.cluster import REPOSITORY

EXAMPLE = REPOSITORY / "examples/gitops"
CHECK = EXAMPLE / "argocd/health/health.lua"


def argo_health(study: dict[str, Any]) -> tuple[str, str]:
    lua = LuaRuntime()
    lua.globals().obj = lua.table_from(study, recursive=True)
    lua.execute("string = nil; debug.setmetatable('', nil)")
    health = lua.execute(CHECK.read_text())
    return health.status, health.message
