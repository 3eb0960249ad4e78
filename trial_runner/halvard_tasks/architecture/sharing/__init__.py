"""Methods that search within one trial, by training every design as part of one network."""

from halvard_tasks.architecture.sharing.darts import Darts
from halvard_tasks.architecture.sharing.enas import Enas
from halvard_tasks.architecture.sharing.latency import Latency
from halvard_tasks.architecture.sharing.proxyless import Proxyless
from halvard_tasks.architecture.sharing.search import Search, usual_epochs

METHODS: dict[str, type[Search]] = {"enas": Enas, "proxyless": Proxyless, "darts": Darts}

__all__ = ["METHODS", "Latency", "Search", "usual_epochs"]
