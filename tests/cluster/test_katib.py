"""Imported Katib Experiments on a real cluster."""

from tests.katib.experiments import RATE, algorithm, experiment, imported, job, listed, trial
from tests.support import studies

SPELLINGS = ["1e-3", "0.10", "010", "on", "1_000", "2025-01-02"]


def test_imported_experiments_run_to_completion(cluster, start_operator, namespace, python_image):
    """One becomes a command, and the other stays a Job."""
    script = "test \"$SPELT $PRICE\" = '1e-3 $$5' && echo loss=${trialParameters.p0} && echo loss=7"
    env = [{"name": "SPELT", "value": "${trialParameters.p1}"}, {"name": "PRICE", "value": "$$5"}]
    plain = job({"image": python_image, "command": ["sh", "-c", script], "env": env})
    workloads = {"plain": plain, "labelled": plain | {"metadata": {"labels": {"team": "vision"}}}}
    start_operator()
    for name, workload in workloads.items():
        body = experiment(workload, name=name, parameters=[RATE, listed("y", "1e-3")], maxTrialCount=2)
        result = imported(body, trial("Succeeded", "1", of=name, **{"--rate": "0.25"}, y="1e-3"))
        assert ("resource" in result.trial) == (name == "labelled")
        cluster.kubectl("apply", "--namespace", namespace, "--filename=-", input=result.text)

    spelt = imported(experiment(algorithm=algorithm("grid"), parameters=[listed("x", *SPELLINGS)])).text
    arguments = ["--dry-run=server", "--output=jsonpath={.spec.parameters[0].values[*]}", "--filename=-"]
    assert cluster.kubectl("apply", "--namespace", namespace, *arguments, input=spelt).stdout.split() == SPELLINGS

    for name in workloads:
        trials = studies.finish(cluster, namespace, name)
        assert studies.phases(trials) == ["Succeeded"] * 2
        assert 0.25 in [each["spec"]["params"]["rate"] for each in trials]
        assert all(each["status"]["metrics"]["loss"] == each["spec"]["params"]["rate"] for each in trials)
