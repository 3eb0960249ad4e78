import pytest

from tests.worker.harness import Worker


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    """Shared by a module's tests, each of which sees its runs to their end."""
    shared = Worker(tmp_path_factory.mktemp("worker"))
    yield shared
    shared.close()


@pytest.fixture
def new_worker(tmp_path):
    workers = []

    def start(*arguments, **options):
        workers.append(Worker(tmp_path, *arguments, **options))
        return workers[-1]

    yield start
    for started in workers:
        started.close()
