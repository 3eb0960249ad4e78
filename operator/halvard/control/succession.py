"""What the trials from before an edit mean for the search after it."""

from collections import defaultdict

from halvard.api import results
from halvard.api.base import Params
from halvard.api.cause import Cause
from halvard.api.fit import fit_test
from halvard.api.revisions import SUPERSEDED, Revision
from halvard.api.spec import StudySpec
from halvard.api.study import Best
from halvard.api.trial import Trial
from halvard.control.ledger import ENDED, timestamp
from halvard.search.past import winners

REVISIONS_HEEDED = 3
UNFIT = Cause("NoLongerFits", "The study was edited, and would no longer run this trial.")


def end_obsolete(spec: StudySpec, revision: Revision, trials: list[Trial]) -> list[Trial]:
    """Prunes the unfinished trials that the study has no more use for, and returns them to be stored."""
    fits, unfinished = fit_test(spec), (trial for trial in trials if trial.status.phase not in ENDED)
    obsolete = [trial for trial in unfinished if not (revision.holds(trial) and fits(trial))]
    for trial in obsolete:
        status, cause = trial.status, UNFIT if revision.holds(trial) else SUPERSEDED
        status.phase, status.reason, status.message = "Pruned", cause.reason, cause.message
        status.completion_time = timestamp()
    return obsolete


def legacy(spec: StudySpec, revision: Revision, trials: list[Trial]) -> list[list[Params]]:
    """The best settings of the latest revisions before this one, each ranked apart, as a warm start takes them."""
    found: dict[int, list[Best]] = defaultdict(list)
    for trial in trials:
        if not revision.holds(trial) and (result := results.outcome(spec, trial)):
            found[trial.spec.revision].append(result)
    latest = sorted(found, reverse=True)[:REVISIONS_HEEDED]
    return [[result.params for result in winners(spec, found[number])] for number in latest]
