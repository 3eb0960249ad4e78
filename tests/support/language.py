"""An OpenAI-compatible endpoint that says what it is told to."""

import asyncio

from aiohttp import web

KEY = "sk-not-to-be-seen"
SILENCE = object()


class MockModel:
    """Each of `replies` is the model's text, a whole response, or SILENCE."""

    def __init__(self):
        self.replies, self.requests, self.keys = [], [], []

    def application(self):
        application = web.Application()
        application.router.add_post("/v1/chat/completions", self._answer)
        return application

    async def _answer(self, request):
        self.requests.append(await request.json())
        self.keys.append(request.headers.get("Authorization"))
        if (reply := self.replies.pop(0)) is SILENCE:
            await asyncio.Event().wait()
        if isinstance(reply, web.Response):
            return reply
        return web.json_response({"choices": [{"message": {"role": "assistant", "content": reply}}]})
