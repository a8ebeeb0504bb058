"""The manual's examples run, imports point downward, and the public API stays as it is."""

import ast
import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from common import REPOSITORY

import udgraph

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
LAYERS = """cli adapters report train batch parse evaluation structure enhancement conllu
manifest parallel files errors""".split()  # noqa: SIM905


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
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


def test_imports_point_downward():
    """Only a notebook's display hook may reach up."""
    package = Path(udgraph.__file__).parent
    for file in package.rglob("[a-z]*.py"):
        layer = LAYERS.index(file.relative_to(package).parts[0].removesuffix(".py"))
        module = ast.parse(file.read_text("utf-8"))
        hooks = [
            n for n in ast.walk(module) if getattr(n, "name", None) in ("_repr_svg_", "_repr_html_")
        ]
        allowed = {node for hook in hooks for node in ast.walk(hook)}
        for node in set(ast.walk(module)) - allowed:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("udgraph."):
                assert LAYERS.index(node.module.split(".")[1]) >= layer, (file, node.module)


def test_every_public_name_is_there_and_in_the_manual():
    manual = (REPOSITORY / "docs/api.md").read_text("utf-8")
    for name in udgraph.__all__:
        assert callable(getattr(udgraph, name))
        assert f"`{name}" in manual
