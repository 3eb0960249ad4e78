"""One question to an OpenAI-compatible endpoint. Nothing that the server says is trusted, not even its size."""

import asyncio
import contextlib
import json
import math
import os
import re
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import aiohttp

URL, MODEL, KEY = "HALVARD_LLM_URL", "HALVARD_LLM_MODEL", "HALVARD_LLM_KEY"
PATH = "/chat/completions"
SECONDS = 60.0
MIN_SECRET = 8  # a shorter key is a placeholder, and may well occur in an honest reply
MAX_BYTES = 1 << 20
MAX_BRACES = 50  # places at which a reply's object is looked for
UNWELCOME = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.NOT_IMPLEMENTED)
REMEDIES = {
    401: f"check {KEY}",
    403: f"check {KEY}",
    404: f"check {URL}, which often ends in /v1, and the model's name",
}


class LanguageError(Exception):
    """Its message quotes neither the server nor the address, either of which may hold the key."""


class LateError(LanguageError):
    pass


class BadReplyError(LanguageError):
    """The endpoint works, but what the model said is of no use."""


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    """What comes before `/chat/completions`."""
    model: str
    key: str | None = field(default=None, repr=False)
    seconds: float = SECONDS

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or "@" in parts.netloc:
            raise LanguageError(f"{URL} must be an address without a password, such as http://localhost:8080/v1.")
        if not self.model:
            raise LanguageError(f"{MODEL} is not set; give the model's name at the endpoint.")
        if self.key and not re.fullmatch(r"[!-~]+", self.key):
            raise LanguageError(f"{KEY} holds a space or a character that a header cannot; give the key alone.")


def from_environment(model: str | None = None) -> Endpoint | None:
    """None unless an address is set. `model` replaces the environment's."""
    url, default, key = (os.environ.get(name, "").strip() for name in (URL, MODEL, KEY))
    return Endpoint(url, model or default, key or None) if url else None


async def ask(
    endpoint: Endpoint, messages: list[dict[str, str]], schema: dict[str, Any] | None = None, **options: Any
) -> str:
    """The reply's text. It follows `schema` only if the server sees to that, so check it.

    `options`, such as `max_tokens`, join the request. One that the server rejects is sent again without them and
    without the schema, as servers differ in what they take.
    """
    plain = {"model": endpoint.model, "messages": messages}
    if schema:
        options["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    try:
        async with asyncio.timeout(endpoint.seconds), aiohttp.ClientSession(timeout=aiohttp.ClientTimeout()) as session:
            status, body = await _post(session, endpoint, plain | options)
            if options and status in UNWELCOME:
                status, body = await _post(session, endpoint, plain)
    except TimeoutError:
        raise LateError(f"The language model did not answer within {endpoint.seconds:g} s.") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise LanguageError(f"The language model cannot be reached ({type(error).__name__}); check {URL}.") from None
    if status != HTTPStatus.OK:
        remedy = f"redirects are not followed, so check {URL}" if status // 100 == 3 else REMEDIES.get(status)
        raise LanguageError(f"The language model's endpoint answered {status}; {remedy or 'see its log'}.")
    text = _content(body)
    return text.replace(endpoint.key, "***") if endpoint.key and len(endpoint.key) >= MIN_SECRET else text


async def _post(session: aiohttp.ClientSession, endpoint: Endpoint, request: dict[str, Any]) -> tuple[int, bytes]:
    parts = urlsplit(endpoint.url)
    url = parts._replace(path=parts.path.rstrip("/").removesuffix(PATH) + PATH).geturl()
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    async with session.post(url, json=request, headers=headers, allow_redirects=False) as response:
        body = bytearray()
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > MAX_BYTES:
                raise LanguageError(f"The language model's endpoint sent more than {MAX_BYTES >> 20} MiB.")
        return response.status, bytes(body)


def _content(body: bytes) -> str:
    try:
        text = json.loads(body)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise LanguageError(f"The endpoint's answer is not a chat completion; check {URL}.") from None
    if not isinstance(text, str):
        raise BadReplyError("The reply holds no text.")
    return text


def json_in(text: str) -> dict[str, Any]:
    """The first JSON object in a reply, whatever thoughts, prose or code fence surround it."""
    text = text.rpartition("</think>")[2]
    decoder = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
    for brace in islice(re.finditer(r"\{", text), MAX_BRACES):
        with contextlib.suppress(ValueError, RecursionError):
            return dict(decoder.raw_decode(text, brace.start())[0])
    raise BadReplyError("The reply holds no JSON object.")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise BadReplyError("The reply holds a number that is not finite.")
    return number
