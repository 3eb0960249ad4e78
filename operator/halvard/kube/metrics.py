"""The operator's own metrics."""

from typing import get_args

from prometheus_client import Counter, Gauge

from halvard.api.study import StudyPhase
from halvard.control.ledger import ENDED

TRIALS = Counter("halvard_trials", "Trials that have ended.", ["phase"])
STUDIES = Gauge("halvard_studies", "Studies that the operator watches.", ["phase"])
ERRORS = Counter("halvard_study_errors", "Times that a study's loop failed and was started again.")
STUDY_PHASES = get_args(StudyPhase)

for phase in ENDED:  # a series that starts at 0 gives `rate` its first increase
    TRIALS.labels(phase)
