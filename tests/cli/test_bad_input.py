"""Bad input gives a sentence and exit code 2. `Project.halvard` checks that there is no traceback."""

import json
import socket

import pytest

from tests.cli.project import FOLDER, FUNCTION, Project


def test_validate_says_what_a_cluster_would_need(project: Project) -> None:
    assert "image" in project.halvard("validate", "study.yaml").stdout
    assert "image" in project.halvard("validate", "--cluster", "study.yaml", code=2).stderr
    project.study(trial=FUNCTION | {"image": "example/train:1"})
    assert project.halvard("validate", "--cluster", "study.yaml").stdout == "study.yaml is valid.\n"


def test_validate_checks_every_file(project: Project) -> None:
    (project.path / "broken.yaml").write_text("spec: [")
    (project.path / "binary.yaml").write_bytes(b"\xff\x00\xfe")
    result = project.halvard("validate", "broken.yaml", "absent.yaml", "binary.yaml", "study.yaml", code=2)
    assert all(name in result.stderr for name in ("broken.yaml", "absent.yaml", "binary.yaml"))
    assert "study.yaml is valid" in result.stdout


def test_an_invalid_study_is_refused_with_the_field_named(project: Project) -> None:
    project.study(parallelism=0)
    assert "spec.parallelism" in project.run(code=2).stderr
    assert not (project.path / FOLDER).exists()


@pytest.mark.parametrize("directory", [".", "train.py", "train.py/below"])
def test_a_path_that_holds_something_else_is_left_alone(project: Project, directory: str) -> None:
    before = project.files()
    assert directory in project.run("--dir", directory, code=2).stderr
    assert project.files() == before


def test_a_folder_without_a_study(project: Project) -> None:
    assert "holds no study" in project.halvard("status", FOLDER, code=2).stderr


@pytest.mark.parametrize("content", [None, "{", "just: nonsense", "[1]"])
def test_a_missing_or_malformed_kubeconfig(project: Project, content: str | None) -> None:
    if content:
        (project.path / "kubeconfig").write_text(content)
    assert "kubeconfig" in project.halvard("status", "demo", code=2).stderr


def test_an_unreachable_cluster(project: Project) -> None:
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{refusing.getsockname()[1]}"
        kubeconfig = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test"}}],
            "clusters": [{"name": "test", "cluster": {"server": server}}],
        }
        (project.path / "kubeconfig").write_text(json.dumps(kubeconfig))
        assert f"Cannot reach the cluster at {server}" in project.halvard("trials", "demo", code=2).stderr
        assert "absent" in project.halvard("trials", "demo", "--context", "absent", code=2).stderr
