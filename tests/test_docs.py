"""The manual's manifests, commands, snippets and links, against the product."""

import ast
import functools
import itertools
import json
import re
import shlex
from urllib.parse import unquote, urlsplit

import click
import pytest
import yaml
from markdown_it import MarkdownIt

from halvard.api.manifest import parse_manifest
from halvard.api.schema import OPEN, schema_of
from halvard.api.study import Study
from halvard.cli import main
from tests.support.cluster import REPOSITORY

PAGES = sorted(page for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md") for page in REPOSITORY.glob(pattern))
STUDY = schema_of(Study)
VALUES = json.loads((REPOSITORY / "helm/halvard/values.schema.json").read_text())
OF_OTHER_KINDS = {"data", "healthCheckExprs", "nameReference", "resources"}  # the first fields of GitOps tools' files
RUNNABLE = {"search.md": "halvard.Search("}  # the snippets that need no data, by page and a telling phrase

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))


@functools.cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def unknown_fields(value, schema, path=""):
    if isinstance(value, list):
        return [field for item in value for field in unknown_fields(item, schema.get("items", {}), path)]
    if not (isinstance(value, dict) and "properties" in schema):
        return []
    known = schema["properties"]
    here = [path + name for name in value if name not in known and not schema.get(OPEN)]
    return here + [
        f for name in value.keys() & known for f in unknown_fields(value[name], known[name], f"{path}{name}.")
    ]


def objects(schema):
    """Every place at which a fragment could stand."""
    if "properties" in schema and not schema.get(OPEN):
        yield schema
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from objects(inner)


def commands(text):
    """The arguments of each call of `halvard`, up to a pipe, a redirection or a comment."""
    for line in text.replace("\\\n", " ").splitlines():
        for call in re.finditer(r"(?:^|\$ |\| |&& |\.venv/bin/|kubectl )halvard (?=(.*))", line):
            words = shlex.split(call[1], comments=True)
            yield list(itertools.takewhile(lambda word: word not in ("|", ">", ">>", "&&", "&"), words))


def parse(arguments):
    """Everything short of running the command."""
    command, arguments = main, list(arguments)
    while isinstance(command, click.Group) and not arguments[0].startswith("-"):
        _, command, arguments = command.resolve_command(click.Context(command), arguments)
    try:
        command.make_context(command.name, arguments)
    except click.exceptions.Exit:  # --help and --version
        return


def anchors(page):
    """As GitHub makes them."""
    headings = [inline for opening, inline in itertools.pairwise(tokens(page)) if opening.type == "heading_open"]
    titles = ("".join(part.content for part in heading.children) for heading in headings)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_manifests_are_valid_and_fragments_have_real_fields(page):
    for text in blocks(page, "yaml"):
        for body in filter(None, yaml.safe_load_all(text)):
            if "apiVersion" in body:
                if body["kind"] == "Study":
                    parse_manifest(text.encode(), page.name)
            elif page.name != "gitops.md" or next(iter(body)) not in OF_OTHER_KINDS:
                assert min((unknown_fields(body, at) for at in [*objects(STUDY), VALUES]), key=len) == [], text


@each_page
def test_commands_parse(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in blocks(page, "sh", "console"):
        for arguments in commands(text):
            if arguments[0] == "draft":  # the only command whose parser looks for its file
                (tmp_path / arguments[1]).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / arguments[1]).touch()
            parse(arguments)


@each_page
def test_snippets_import_what_exists(page):
    for text in blocks(page, "python"):
        for node in ast.walk(ast.parse(text)):
            # A hook imports its framework, which tests/frameworks covers.
            if isinstance(node, ast.ImportFrom) and node.module.startswith("halvard") and ".hooks" not in node.module:
                exec(ast.unparse(node), {})


@pytest.mark.parametrize(("name", "phrase"), RUNNABLE.items())
def test_self_contained_snippets_run(name, phrase, capsys):
    exec(next(text for text in blocks(REPOSITORY / "docs" / name, "python") if phrase in text), {})
    assert capsys.readouterr().out


@each_page
def test_links_lead_somewhere(page):
    parts = [part for token in tokens(page) for part in token.children or []]
    for link in filter(None, (part.attrs.get("href") or part.attrs.get("src") for part in parts)):
        if not (url := urlsplit(link)).scheme:
            target = page.parent / unquote(url.path) if url.path else page
            assert target.exists(), link
            assert not url.fragment or unquote(url.fragment) in anchors(target.resolve()), link


def test_the_command_line_page_has_every_command():
    page = (REPOSITORY / "docs/command-line.md").read_text()
    assert [name for name in main.commands if f"`{name} " not in page] == []


def test_no_summary_in_the_help_is_cut_short():
    for group in (main, main.commands["import"]):
        assert not re.search(r"[a-z,]\.\.\.$", group.get_help(click.Context(group, terminal_width=78)), re.M)


def test_these_checks_find_faults():
    assert unknown_fields({"spec": {"parameters": [{"name": "x", "lg": 1}]}}, STUDY) == ["spec.parameters.lg"]
    [arguments] = commands("cat x | halvard import katib - \\\n --quick > y  # a note")
    with pytest.raises(click.NoSuchOption, match="quick"):
        parse(arguments)
