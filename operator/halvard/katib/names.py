"""Names for parameters, such that each `$(name)` already in a template keeps its meaning."""

import re

from halvard.api.substitution import resembles
from halvard.api.workload import texts
from halvard.katib.experiment import Data, Experiment
from halvard_trial import placeholders

_VARIABLE = re.compile(r"\.env\[\d+\]\.name$")


class Names:
    def __init__(self, experiment: Experiment, workload: Data) -> None:
        strings = dict(texts(workload, ""))
        self._variables = [
            (name, strings.get(path.removesuffix("name") + "value"))
            for path, name in strings.items()
            if _VARIABLE.search(path)
        ]
        written = {name for text in strings.values() for name in placeholders.names(text)}
        self._foreign = {name for name in written if len(name.split()) == 1} - {name for name, _ in self._variables}
        self._references = {
            f"${{trialParameters.{each.name}}}": each.reference
            for each in experiment.spec.trial_template.trial_parameters
        }
        self._given: set[str] = set()

    def new(self, wanted: str) -> str:
        """The nearest that Halvard allows."""
        name = re.sub(r"[^A-Za-z0-9_.-]+|(?<=^trial)\.", "_", wanted.lstrip("-."))[:100] or "parameter"
        # A variable that holds just this parameter may share its name.
        taken = {key for key, value in self._variables if self._references.get(value or "") != wanted} | self._given
        while name in taken or any(resembles(other, name) for other in self._foreign):
            name += ".tuned"
        self._given.add(name)
        return name
