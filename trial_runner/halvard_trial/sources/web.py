"""One HTTP request, straight to its server: no proxy and no redirect ever gets to see its credentials."""

from __future__ import annotations

import http.client
import ssl
from collections.abc import Mapping
from contextlib import closing
from urllib.parse import urlsplit

from halvard_trial.sources.base import Unreadable

TIMEOUT_SECONDS = 5.0
MAX_BYTES = 16 * 2**20


class Unavailable(Exception):
    """A later try may succeed."""


def get(url: str, headers: Mapping[str, str], tls: ssl.SSLContext | None = None) -> tuple[int, bytes]:
    parts = urlsplit(url)
    if parts.scheme == "https":
        connection: http.client.HTTPConnection
        connection = http.client.HTTPSConnection(parts.netloc, timeout=TIMEOUT_SECONDS, context=tls)
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=TIMEOUT_SECONDS)
    try:
        with closing(connection):
            connection.request("GET", parts._replace(scheme="", netloc="").geturl(), headers=dict(headers))
            with connection.getresponse() as reply:
                status, body, is_cut = reply.status, reply.read(MAX_BYTES + 1), bool(reply.length)
    except ssl.SSLCertVerificationError as problem:
        remedy = "give its authority's certificate as trial.metrics.prometheus.caFile"
        raise Unreadable(f"{parts.netloc} is not trusted ({problem.verify_message}); {remedy}") from None
    except (OSError, http.client.HTTPException) as problem:
        raise Unavailable(str(problem)) from None
    if len(body) > MAX_BYTES:
        raise Unreadable(f"the answer of {parts.netloc} is over {MAX_BYTES >> 20} MiB; select or serve fewer series")
    if is_cut:
        raise Unavailable("the answer was cut short")
    return status, body
