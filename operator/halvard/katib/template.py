"""Finds an Experiment's trial template, and turns its placeholders into `$(name)`."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from halvard.api.rules import suggest
from halvard.katib.experiment import ConfigMapSource, Data, Experiment, Part, at, parse
from halvard.katib.notes import refusal
from halvard.katib.reading import read_objects

PATH = "spec.trialTemplate"
EXPANDED = ("command", "args", "env")

_PLACEHOLDER = re.compile(r"(?<!\$)(\$*)\$\{(trialParameters|trialSpec)\.([^{}]*)\}")
_METADATA = re.compile(r"\$\{trialSpec\.(?:(Namespace|Kind|APIVersion)|(Labels|Annotations)\[(.+)\])\}")
# Katib fills a ConfigMap's text in before it is parsed, so a placeholder may stand where braces are YAML's own.
_OPEN, _CLOSE = "\ue000", "\ue001"


class _Metadata(Part):
    labels: dict[str, str] | None = None


class _Workload(Part):
    api_version: str
    kind: str
    metadata: _Metadata | None = None


def config_map_of(experiment: Experiment, objects: list[Data]) -> Data | None:
    source = experiment.spec.trial_template.config_map
    if source is None:
        return None
    named = [o for o in objects if o["kind"] == "ConfigMap" and at(o, "metadata", "name") == source.config_map_name]
    # One with no namespace is applied to whichever is asked for.
    for namespace in (source.config_map_namespace or experiment.metadata.namespace, None):
        if found := [each for each in named if at(each, "metadata", "namespace") == namespace]:
            if any(each.get("data") != found[0].get("data") for each in found):
                raise refusal(f"{PATH}.configMap", f"{source.config_map_name} is given twice, and differs; keep one")
            return found[0]
    where = f" -n {source.config_map_namespace}" if source.config_map_namespace else ""
    raise refusal(
        f"{PATH}.configMap",
        f"the ConfigMap {source.config_map_name} was not supplied; save it with "
        f"`kubectl get configmap {source.config_map_name}{where} -o yaml`, and give that file too",
    )


def find(experiment: Experiment, objects: list[Data]) -> Data:
    template, workload = experiment.spec.trial_template, experiment.spec.trial_template.trial_spec
    if (template.trial_spec is None) == (template.config_map is None):
        raise refusal(PATH, "needs exactly one of trialSpec and configMap; add or remove one")
    if template.config_map:
        workload = _parsed(template.config_map, at(config_map_of(experiment, objects), "data"))
    parse(_Workload, workload, f"{PATH}.trialSpec")
    return workload or {}


def _parsed(source: ConfigMapSource, data: Any) -> Data:
    field, key = f"{PATH}.configMap.templatePath", source.template_path
    if not isinstance(text := at(data, key), str):
        remedy = suggest(key, data if isinstance(data, dict) else (), "name a key of its data")
        raise refusal(field, f"{key} is not in the ConfigMap {source.config_map_name}; {remedy}")
    masked = _PLACEHOLDER.sub(lambda match: f"{match[1]}${_OPEN}{match[2]}.{match[3]}{_CLOSE}", text)
    objects = read_objects(masked.encode(), f"the ConfigMap's {key}")
    if len(objects) != 1:
        raise refusal(field, f"{key} holds {len(objects)} objects; give it exactly one")
    return dict(rewritten(objects[0], lambda text: re.sub(f"\\${_OPEN}(.*?){_CLOSE}", r"${\1}", text)))


def rewritten(value: Any, change: Callable[[str], str], sparing: Collection[str] = ()) -> Any:
    """A copy with each of its strings changed, except below the keys to spare."""
    if isinstance(value, dict):
        if keys := [key for key in value if _PLACEHOLDER.search(key) or _OPEN in key]:
            raise refusal(PATH, f"has a placeholder in the key {keys[0]}, and only values are filled in; move it")
        return {key: item if key in sparing else rewritten(item, change, sparing) for key, item in value.items()}
    if isinstance(value, list):
        return [rewritten(item, change, sparing) for item in value]
    return change(value) if isinstance(value, str) else value


def meanings(experiment: Experiment, workload: Data, names: Mapping[str, str]) -> dict[str, str]:
    """What each placeholder becomes. `names` has Halvard's name for each of Katib's parameters."""
    found: dict[str, str] = {}
    for index, each in enumerate(experiment.spec.trial_template.trial_parameters):
        field = f"{PATH}.trialParameters[{index}]"
        if each.name in found:
            raise refusal(f"{field}.name", f"{each.name} appears twice; remove one")
        if each.reference in names:
            found[each.name] = f"$({names[each.reference]})"
        elif each.reference == "${trialSpec.Name}":
            found[each.name] = "$(trial.name)"
        elif match := _METADATA.fullmatch(each.reference):
            found[each.name] = _metadata(match, experiment, workload, f"{field}.reference")
        else:
            remedy = suggest(each.reference, names, "declare it under spec.parameters")
            raise refusal(f"{field}.reference", f"{each.reference} is not a parameter; {remedy}")
    return found


def _metadata(match: re.Match[str], experiment: Experiment, workload: Data, field: str) -> str:
    facts = {"Namespace": experiment.metadata.namespace, "Kind": workload["kind"], "APIVersion": workload["apiVersion"]}
    value = facts[match[1]] if match[1] else at(workload, "metadata", match[2].lower(), match[3])
    if not isinstance(value, str) or _PLACEHOLDER.search(value):
        where = f"the template's metadata.{match[2].lower()}" if match[2] else "the Experiment's metadata.namespace"
        raise refusal(field, f"{match[0]} has no fixed value; give one in {where}")
    return value


def filled(workload: Data, meanings: Mapping[str, str]) -> Data:
    def fill(match: re.Match[str]) -> str:
        dollars, group, name = match.groups()
        if group == "trialSpec" or name not in meanings:
            remedy = suggest(name, meanings, "declare it under trialParameters")
            if group == "trialSpec":
                remedy = "make it the reference of one of the trialParameters, and use that"
            raise refusal(PATH, f"${{{group}.{name}}} is never filled in; {remedy}")
        # A lone $ before it would escape ours.
        return f"{dollars}{'$' * (len(dollars) % 2 and meanings[name].startswith('$'))}{meanings[name]}"

    # Halvard takes $$ for $ everywhere, and the kubelet only in some fields.
    escaped = rewritten(workload, lambda text: re.sub(r"\$\$(?!\{trialParameters\.)", "$$$$", text), EXPANDED)
    return dict(rewritten(escaped, lambda text: _PLACEHOLDER.sub(fill, text)))
