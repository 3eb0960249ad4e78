"""`python -m halvard.api.generate`, from the repository's root, writes the files that follow from the models."""

import json
from pathlib import Path
from typing import Any

import yaml

from halvard.api.crds import study_crd, trial_crd
from halvard.api.json_schema import json_schema
from halvard.api.reference import reference

NOTICE = "Generated from operator/halvard/api by `python -m halvard.api.generate`. Do not edit."


def files() -> dict[str, str]:
    """Each file's text, by its path from the repository's root."""
    return {
        "crds/studies.yaml": f"# {NOTICE}\n{_yaml(study_crd())}",
        "crds/trials.yaml": f"# {NOTICE}\n{_yaml(trial_crd())}",
        "helm/halvard/templates/crds.yaml": helm_template([study_crd(), trial_crd()]),
        "docs/reference.md": f"<!-- {NOTICE} -->\n\n{reference()}",
        "schemas/study.json": json.dumps({"$comment": NOTICE} | json_schema(), indent=2) + "\n",
    }


def helm_template(crds: list[dict[str, Any]]) -> str:
    # Deleting a CRD deletes all of its resources, so an uninstall must leave these.
    keep = {"annotations": {"helm.sh/resource-policy": "keep"}}
    documents = "---\n".join(_yaml(crd | {"metadata": crd["metadata"] | keep}) for crd in crds)
    escaped = documents.replace("{{", '{{ "{{" }}')
    return f"# {NOTICE}\n" + "{{- if .Values.crds.install }}\n" + escaped + "{{- end }}\n"


def _yaml(document: dict[str, Any]) -> str:
    unshared = json.loads(json.dumps(document))  # Shared parts would be written as aliases.
    return yaml.safe_dump(unshared, sort_keys=False, width=110)


if __name__ == "__main__":
    for name, text in files().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
