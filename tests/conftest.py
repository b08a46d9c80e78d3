import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.engine import driver

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--cases", type=Path, help="run the engine suite on the cases below this folder")
    parser.addoption("--convert-options", default="", help="for the engine suite, as in 'strict allow=no-retries'")
    parser.addoption("--arm-ttk", type=Path, help="compare the certification rules with the arm-ttk in this folder")
    parser.addoption("--generated", type=int, default=25, help="how many generated templates the engine suite deploys")


class JsonFile(SingleFileSnapshotExtension):
    """One readable JSON file a case, with its keys in their order."""

    file_extension = "json"
    _write_mode = WriteMode.TEXT

    def serialize(self, data, **_):
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


@pytest.fixture
def json_snapshot(snapshot):
    return snapshot.use_extension(JsonFile)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def save(folder):
    """Writes bytes, text or JSON to a file in the working directory, and returns its name."""

    def write(content, name="main.json"):
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2, ensure_ascii=False)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


@pytest.fixture
def armnorm_command(folder):
    """Runs the real command in a process of its own."""

    def run(*arguments, stdin=b"", env=None):
        command = [sys.executable, "-m", "armnorm", *map(str, arguments)]
        variables = os.environ | {"PYTHONUNBUFFERED": ""} | (env or {})  # Or a missing flush could go unnoticed.
        done = subprocess.run(command, input=stdin, capture_output=True, env=variables, check=False)
        done.stderr = done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def engine():
    process = driver.Engine()
    yield process
    process.close()


@pytest.fixture(scope="session")
def tools():
    """The environment in which `bicep` and `actionlint` are on the PATH."""
    driver.build()
    return driver.VARIABLES | {"PATH": f"{driver.PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}"}
