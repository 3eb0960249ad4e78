from collections.abc import Callable

from halvard.api.spec import StudySpec
from halvard.search.history import History


def homework(spec: StudySpec, history: History) -> Callable[[], bool] | None:
    return None
