from tests.cli.project import HALVARD
from tests.support import studies


def test_the_log_of_a_trial_in_a_shared_pod_is_its_own(scene, start_operator):
    start_operator()
    program = "import time; print('this is trial $(trial.number)'); time.sleep(600)"
    trial = {"image": scene.trial["image"], "command": ["python3", "-c", program], "perWorker": 2}
    scene.cluster.apply(studies.study(scene.name, trial, parallelism=2), scene.namespace)

    def logs():
        commands = ([HALVARD, "logs", scene.name, number, "-n", scene.namespace] for number in (0, 1))
        return [scene.cluster.run(*command, check=False).stdout for command in commands]

    scene.until(lambda: scene.status().get("trials", {}).get("running") == 2)
    scene.until(lambda: logs() == ["this is trial 0\n", "this is trial 1\n"])
    assert len(scene.items("pods")) == 1
