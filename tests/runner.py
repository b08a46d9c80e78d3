"""Runs the Action's own steps with bash, as GitHub's runner would."""

import os
import re
import subprocess
import sys

import yaml

from tests.folders import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


class Runner:
    """Without a `checkout` to install from, it runs the armnorm that is being tested."""

    def __init__(self, temporary, checkout=None):
        self._temporary = temporary
        self._variables = {"GITHUB_ACTION_PATH": str(checkout), "RUNNER_TEMP": str(temporary)}
        self._context = {"steps.install.outputs.python": sys.executable}
        if checkout:
            assert self._step(ACTION["runs"]["steps"][0]).returncode == 0

    def __call__(self, **given):
        inputs = {name.replace("_", "-"): value for name, value in given.items()}
        assert inputs.keys() <= ACTION["inputs"].keys()
        for name, declared in ACTION["inputs"].items():
            self._context[f"inputs.{name}"] = inputs.get(name, declared.get("default", ""))
        done = self._step(ACTION["runs"]["steps"][1])
        assert "Traceback" not in done.stderr
        done.outputs = {name: self._expanded(declared["value"]) for name, declared in ACTION["outputs"].items()}
        return done

    def _expanded(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: self._context[match[1]], text)

    def _step(self, step):
        files = {name: self._temporary / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        own = {name: self._expanded(text) for name, text in step.get("env", {}).items()}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        variables = {**os.environ, **self._variables, **files, **own}
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
        for line in files["GITHUB_OUTPUT"].read_text().splitlines():
            name, _, value = line.partition("=")
            self._context[f"steps.{step['id']}.outputs.{name}"] = value
        done.summary = files["GITHUB_STEP_SUMMARY"].read_text()
        return done
