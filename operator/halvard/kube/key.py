"""Only the operator can command a worker: a pod's token is an HMAC of its name, and the pod holds only a hash."""

import base64
import hmac
import secrets

from halvard.kube.api import Api, path


async def load(api: Api, name: str) -> bytes:
    """The key, made on first use. It outlives the operator, so that the next one can take over its workers."""
    while not (secret := await api.get(path("secrets", api.namespace, name))):
        body = {"metadata": {"name": name}, "immutable": True, "stringData": {"key": secrets.token_hex(32)}}
        await api.create(path("secrets", api.namespace), body)
    return base64.b64decode(secret["data"]["key"])


def token(key: bytes, namespace: str | None, pod: str) -> str:
    return hmac.new(key, f"{namespace}/{pod}".encode(), "sha256").hexdigest()
