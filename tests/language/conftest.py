import pytest
from aiohttp.test_utils import TestServer

from halvard.language import client
from tests.support.language import KEY, MockModel


@pytest.fixture(autouse=True)
def unconfigured(monkeypatch):
    for name in (client.URL, client.MODEL, client.KEY):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
async def model(monkeypatch, unconfigured):
    """A mock on loopback, which the environment names."""
    mock = MockModel()
    async with TestServer(mock.application()) as server:
        for name, value in {client.URL: str(server.make_url("/v1")), client.MODEL: "small", client.KEY: KEY}.items():
            monkeypatch.setenv(name, value)
        yield mock
