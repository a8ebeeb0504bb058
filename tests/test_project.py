"""The manual's examples run, imports point downward, and the public API stays as it is."""

import ast
import doctest
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import udgraph
from support.corpora import REPOSITORY

PAGES = [*sorted(REPOSITORY.glob("[RC]*.md")), *sorted((REPOSITORY / "docs").glob("*.md"))]
LAYERS = """cli serve adapters report train searching checking corpus parse evaluation deepening
framing compchains enhancement models conllu parallel outputs files display errors""".split()  # noqa: SIM905
API = (REPOSITORY / "docs/api.md").read_text("utf-8")
SPDX_NAMES = {"GNU GPL 3.0": "GPL-3.0-only", "LGPL-LR": "LGPLLR"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual(page, examples, tmp_path, monkeypatch):
    """`console` and `pycon` blocks run, and print the lines shown. Links lead somewhere."""
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text = page.read_text("utf-8")
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for command, *shown in (step.splitlines() for step in re.split(r"(?m)^\$ ", block)[1:]):
            output = subprocess.check_output(
                ["bash", "-o", "pipefail", "-c", command], encoding="utf-8"
            )
            assert [line for line in shown if line not in ("…", *output.splitlines())] == []
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(sessions, {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked), (target, anchor)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_imports_point_downward():
    package = Path(udgraph.__file__).parent
    for file in package.rglob("[a-z]*.py"):
        layer = LAYERS.index(file.relative_to(package).parts[0].removesuffix(".py"))
        for module in imports_of(file):
            first, *rest = module.split(".")
            if first == "udgraph" and rest[0] in LAYERS:
                assert LAYERS.index(rest[0]) >= layer, (file, module)


def test_tests_import_no_benchmark():
    for file in (*REPOSITORY.glob("tests/**/*.py"), *REPOSITORY.glob("support/*.py")):
        assert not [name for name in imports_of(file) if name.startswith("benchmarks")], file


def test_no_two_classes_share_a_name():
    files = Path(udgraph.__file__).parent.rglob("*.py")
    names = Counter(n for f in files for n in re.findall(r"(?m)^class (\w+)", f.read_text("utf-8")))
    assert [name for name, count in names.items() if count > 1] == []


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (f"{alias.name}." for alias in node.names)


def public(owner):
    return {name: member for name, member in vars(owner).items() if not name.startswith("_")}


def signature(function):
    """As the manual writes it: without types, and without `self`."""
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(bare)).replace("'", '"')


@pytest.mark.parametrize("name", udgraph.__all__)
def test_every_public_name_has_a_docstring_and_is_in_the_manual(name):
    thing = getattr(udgraph, name)
    assert not thing.__doc__.startswith(f"{name}(")  # A dataclass makes up such a one.
    assert f"`{name}{signature(thing) if inspect.isfunction(thing) else ''}`" in API
    for member in public(thing).values() if inspect.isclass(thing) else ():
        if inspect.isfunction(member) or isinstance(member, property):
            assert member.__doc__, member


def test_the_manual_gives_the_real_methods():
    methods = re.findall(r"(?m)^\| `(parser|sentence|word|evaluation)\.?(\w*)(\(.*?\))?`", API)
    assert len(methods) > 10
    for owner, name, shown in methods:
        member = getattr(getattr(udgraph, owner.title()), name or "__call__")
        assert shown == (signature(member) if inspect.isfunction(member) else "")


@pytest.mark.parametrize(
    "package", [REPOSITORY, *sorted(REPOSITORY.glob("packages/*"))], ids=lambda path: path.name
)
def test_a_package_declares_and_holds_the_licences_of_its_models(package):
    project = tomllib.loads((package / "pyproject.toml").read_text("utf-8"))["project"]
    declared = set(project["license"].split(" AND "))
    held = {file.stem for pattern in project["license-files"] for file in package.glob(pattern)}
    assert {"LICENSE" if name == "MIT" else name for name in declared} | {"NOTICE"} == held
    manifests = list(package.glob("src/**/manifest.json"))
    assert manifests
    for manifest in manifests:
        for name in json.loads(manifest.read_text("utf-8"))["licence"].split("; "):
            assert SPDX_NAMES.get(name, name.replace(" ", "-")) in declared, manifest
