"""Installs the package in each way that the manual gives, and uses it outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent

PROGRAM = """
import importlib.resources, importlib.util, sys
import countersign
from countersign.testing import Approve, Server

assert countersign.__file__.startswith(sys.prefix), countersign.__file__
assert (importlib.resources.files("countersign") / "py.typed").is_file()
assert not any(importlib.util.find_spec(name) for name in ("pytest", "cryptography", "pydantic"))
with Server() as server:
    server.decide(Approve())
    print(server.client().gate("double")(lambda n: 2 * n)(21))
"""


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GIT_"))}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """A folder with an empty environment."""
    folder = tmp_path_factory.mktemp("outside")
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    return folder


def folder(_):
    return PACKAGE


def wheel(temporary):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", temporary, PACKAGE, cwd=temporary)  # through the sdist
    return next(temporary.glob("*.whl"))


def git_url(temporary):
    """Commits the working copy to a new repository, so that the test covers changes that have not been committed."""
    shutil.copytree(PACKAGE, temporary / "pkg/python", ignore=shutil.ignore_patterns(".venv", "*_cache", "__pycache__"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Add the package"]):
        run("git", *command, cwd=temporary)
    return f"git+{temporary.as_uri()}#subdirectory=pkg/python"


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", [folder, wheel, git_url])
def test_an_installed_package_works(outside, tmp_path, source):
    python = outside / "env/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check"]
    run(*pip, "install", "--no-compile", "--constraint", PACKAGE / "requirements-dev.txt", source(tmp_path), cwd=outside)
    try:
        assert run(python, "-c", PROGRAM, cwd=outside) == "42\n"
    finally:
        run(*pip, "uninstall", "--yes", "countersign", cwd=outside)
