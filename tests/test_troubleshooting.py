"""The troubleshooting page and the source must know the same reasons."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]
PLACE_OF_REASON = {"Cause": 0, "Ending": 0, "Result": 1}


def reasons_in(source: str) -> set[str]:
    """The words that may reach one of those calls, or any `reason=`, from wherever in the module they are assigned."""
    nodes = list(ast.walk(ast.parse(source)))
    assigned = [(target, node.value) for node in nodes if isinstance(node, ast.Assign) for target in node.targets]

    def words(node: ast.AST, followed: frozenset[str] = frozenset()) -> Iterator[str]:
        if isinstance(node, ast.Constant) and re.fullmatch(r"[A-Z]+[a-z][A-Za-z]+", str(node.value or "")):
            yield node.value
        elif isinstance(node, ast.Name) and node.id not in followed:
            for target, value in assigned:
                if node.id in re.findall(r"\w+", ast.unparse(target)) and isinstance(target, ast.Name | ast.Tuple):
                    yield from words(value, followed | {node.id})
        elif not isinstance(node, ast.Compare):
            for child in ast.iter_child_nodes(node):
                yield from words(child, followed)

    arguments = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "reason"]
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if (place := PLACE_OF_REASON.get(ast.unparse(call.func).rpartition(".")[2])) is not None:
            arguments += call.args[place : place + 1]
    return {word for argument in arguments for word in words(argument)}


def test_the_page_has_every_reason_and_no_other() -> None:
    files = [*REPOSITORY.glob("operator/**/*.py"), *REPOSITORY.glob("trial_runner/**/*.py")]
    in_source = set().union(*(reasons_in(file.read_text()) for file in files))

    ours, passed_on = set(), set()
    for section in re.split(r"^#+ ", (REPOSITORY / "docs/troubleshooting.md").read_text(), flags=re.M):
        for first_cell in re.findall(r"^\| (`.+?) \|.*\w.*\|$", section, re.M):
            (passed_on if section.startswith("From Kubernetes") else ours).update(re.findall(r"`(\w+)`", first_cell))

    assert in_source - ours - passed_on == set(), "add these to docs/troubleshooting.md"
    assert ours - in_source == set(), "these no longer exist"
