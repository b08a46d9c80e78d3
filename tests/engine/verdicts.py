"""Deploys an original and its conversion, and gives the verdict on a case."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import armnorm
from tests.engine.adapt import needing_nothing_when_off
from tests.engine.compare import behaviour_faults, shown_value_faults
from tests.engine.faults import Fault
from tests.engine.form import form_faults
from tests.engine.traces import first_error
from tests.folders import read, template_in

PASSES = ("same", "form-only", "rightly-refused")


def faults_of(engine, original: dict, converted: dict, parameter_sets: list[dict]) -> list[Fault]:
    """Every way in which `converted` differs from `original`, for parameters in the form of a parameters file."""
    faults = form_faults(original, converted)
    for parameters in parameter_sets:
        found = faults_with(engine, original, converted, parameters, engine.deploy(original, parameters))
        faults += [replace(fault, text=f"{fault.text} with {json.dumps(parameters)[:300]}") for fault in found]
    return faults


def faults_with(engine, original: dict, converted: dict, parameters: dict, expected: dict) -> list[Fault]:
    """`expected` is the original's trace."""
    trace = engine.deploy(converted, parameters, like=original)
    faults = behaviour_faults(expected, trace)
    if any(fault.unchecked for fault in faults):
        # Whether Azure fetches what only disabled resources need depends on their names, so that check may go.
        still = behaviour_faults(engine.deploy(needing_nothing_when_off(original), parameters), trace)
        faults = [fault for fault in faults if not fault.unchecked or fault in still]
    is_comparable = "visibleParameters" in expected  # A recorded trace has none.
    return faults + (shown_value_faults(expected, trace) if is_comparable else [])


def recorded_trace(parameter_file: Path) -> dict | None:
    """What today's engine does with the original, where this one differs."""
    path = parameter_file.with_name(parameter_file.name.removesuffix("parameters.json") + "trace.json")
    return read(path) if path.exists() else None


def verdict_on(engine, case: Path, convert: Callable[[dict], dict]) -> tuple[str, list]:
    """One of `PASSES`, "refused" or "wrong", with the reasons. CONTRIBUTING.md describes a case's files."""
    original, has_no_form = template_in(case), (case / "no-1.0-form.txt").exists()
    try:
        converted = convert(original)
    except armnorm.Refusal as refusal:
        is_right = has_no_form or (case / "may-refuse.txt").exists()
        return ("rightly-refused", []) if is_right else ("refused", list(map(str, refusal.diagnostics)))
    if has_no_form:
        return "wrong", ["it converts, but has no 1.0 form"]
    reasons, files = list(form_faults(original, converted)), sorted(case.glob("*.parameters.json"))
    for file in files:
        parameters = read(file)["parameters"]
        expected = recorded_trace(file) or engine.deploy(original, parameters)
        if file.name.startswith("bad-") and not first_error(expected):
            reasons.append(f"{file.name}: the original accepts it")
        reasons += [f"{file.name}: {fault}" for fault in faults_with(engine, original, converted, parameters, expected)]
    return "wrong" if reasons else "same" if files else "form-only", reasons
