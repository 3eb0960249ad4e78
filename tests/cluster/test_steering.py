"""One long-lived Source follows and steers a study on a real cluster."""

import json
import shlex
import sys

import pytest
import yaml
from kubernetes import config

from halvard.studies import StudyError, list_studies, open_study, steering
from tests.cli.project import HALVARD
from tests.support import studies
from tests.support.cluster import eventually
from tests.support.cluster.proxy import Proxy, refuse
from tests.support.scenes import PROGRAM, Scene

X = {"name": "x", "type": "float", "min": 0, "max": 1}
# Each of its tokens has expired already, as any has once a dashboard has been open for long enough.
PLUGIN = """
import json, sys
status = {"token": open(sys.argv[1]).read(), "expirationTimestamp": "2020-01-01T00:00:00Z"}
print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}))
"""


@pytest.fixture
def scene(cluster, namespace, storage, python_image):
    program = PROGRAM.replace("def main(trial):", "def main(trial):\n    print('hello', flush=True)")
    return Scene(cluster, namespace, storage, studies.function(cluster, namespace, python_image, program))


def test_a_running_study_is_followed_and_steered(cluster, namespace, scene, start_operator, tmp_path, monkeypatch):
    start_operator()
    scene.begin(parameters=[X], budget={"trials": 3})
    kubeconfig = tmp_path / "kubeconfig"
    monkeypatch.setattr(config, "KUBE_CONFIG_DEFAULT_LOCATION", str(kubeconfig))

    def lists():
        return sum(call.request.path.endswith("/trials") for call in proxy.calls)

    def steer():
        source = list_studies()["s"]
        worker = scene.await_held(0)[0]
        assert source.trials()[0].status.worker == worker
        assert b"hello\n" in source.log(source.trial(0))
        assert b"hello\n" in source.log(source.trial(0), follow=True)

        cluster.run(HALVARD, "steer", "s", "-n", namespace, "--prior", "x=0.25:high")
        study = source.study()
        scene.kubectl(*shlex.split(steering.as_text(study, steering.hand_pick(study, {"x": 1})).splitlines()[-1])[2:])
        with pytest.raises(StudyError, match="edited meanwhile"):
            source.edit(steering.hand_pick(study, {"x": 0.5}))
        eventually(lambda: scene.status()["observedGeneration"] == 3)
        scene.finish()

        eventually(lambda: [trial.status.phase for trial in source.trials()] == ["Succeeded"] * 3)
        first, *rest = source.trials()
        assert (first.status.worker, scene.starts()) == (worker, [0])
        assert repr([trial.spec.params["x"] for trial in rest]) == "[1.0, 0.25]"
        assert lists() == 1
        assert source.results() is source.results()
        return source

    def outlast(source):
        proxy.fail_watches()
        scene.kubectl("delete", "trial", source.trials()[2].metadata.name)
        eventually(lambda: len(source.trials()) == 2 and lists() == 2)

        proxy.meddle = lambda _: setattr(proxy, "meddle", lambda _: None) or refuse(401, "Unauthorized")
        assert source.study().metadata.name == "s"

        as_viewer_without_watch()

        scene.kubectl("delete", "study", "s")
        with pytest.raises(StudyError, match="no study s"):
            source.results()
        scene.begin(suspend=True)
        assert source.results().trials == []

    def as_viewer_without_watch():
        scene.kubectl("create", "role", "viewer", "--verb=get,list", "--resource=studies,trials")
        scene.kubectl("create", "rolebinding", "viewer", "--role=viewer", f"--serviceaccount={namespace}:default")
        token, settings = tmp_path / "token", yaml.safe_load(proxy.kubeconfig(namespace))
        plugin = {"command": sys.executable, "args": ["-c", PLUGIN, str(token)]}
        settings["users"][0]["user"] = {"exec": plugin | {"apiVersion": "client.authentication.k8s.io/v1"}}
        kubeconfig.write_text(json.dumps(settings))
        token.write_text(scene.kubectl("create", "token", "default").strip())
        viewer = open_study("s")
        assert len(viewer.trials()) == 2
        with pytest.raises(StudyError, match="cannot patch"):
            viewer.edit(steering.hand_pick(viewer.study(), {"x": 0.5}))
        with pytest.raises(StudyError, match="cannot watch"):
            for _ in range(50):
                viewer.trials()
        token.write_text(renewed := scene.kubectl("create", "token", "default", "--duration=2h").strip())
        viewer.study()
        assert proxy.calls[-1].request.headers["Authorization"] == f"Bearer {renewed}"

    with Proxy.start(cluster) as proxy:
        kubeconfig.write_text(proxy.kubeconfig(namespace))
        cluster.inside(lambda: outlast(steer()))
