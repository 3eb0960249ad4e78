"""The language model's endpoint and key come from the chart alone."""

import yaml

from tests.support.cluster import Cluster
from tests.support.cluster.release import CHART

VALUES = "--set=llm.url=http://model.ml:8000/v1,llm.model=small,llm.keySecret.name=model"


def test_the_values_reach_only_the_operators_environment(cluster: Cluster) -> None:
    plain, configured = (
        [*yaml.safe_load_all(cluster.helm("template", CHART, *given).stdout)] for given in ([], [VALUES])
    )
    (changed,) = (each for each in configured if each not in plain)
    assert changed["spec"]["template"]["spec"]["containers"][0]["env"][1:] == [
        {"name": "HALVARD_LLM_URL", "value": "http://model.ml:8000/v1"},
        {"name": "HALVARD_LLM_MODEL", "value": "small"},
        {"name": "HALVARD_LLM_KEY", "valueFrom": {"secretKeyRef": {"name": "model", "key": "key"}}},
    ]
