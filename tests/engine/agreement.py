"""Whether `armnorm.expand` agrees with the engine, on the ids and on every value that it does not call symbolic."""

import re

from tests.engine.traces import calls_of, plain

HOLE = re.compile(r"<.*>|\*\*\*")


def disagreement(expanded, seen, at=""):
    """The first place where a value of `expand` contradicts the engine's, or None."""
    if expanded == "***" or (isinstance(expanded, dict) and "$symbolic" in expanded):
        return None
    if at.endswith(".expressionEvaluationOptions"):  # The engine changes the case of "inner".
        return None
    if isinstance(expanded, dict) and isinstance(seen, dict):
        if any(HOLE.search(key) for key in expanded):
            return None
        if "templateLink" not in seen and "template" in seen:  # The engine here is not given a link.
            expanded = {key: value for key, value in expanded.items() if key != "templateLink"}
        # The engine leaves out a top-level member that is null.
        pairs = [(key, expanded.get(key), seen.get(key)) for key in expanded | seen]
        if at and expanded.keys() != seen.keys():
            return f"{at}: keys {sorted(expanded.keys() ^ seen.keys())}"
    elif isinstance(expanded, list) and isinstance(seen, list) and len(expanded) == len(seen):
        pairs = list(zip(range(len(seen)), expanded, seen, strict=True))
    else:
        is_same = expanded == seen and isinstance(expanded, bool) == isinstance(seen, bool)
        return None if is_same else f"{at}: {str(expanded)[:200]!r}, but the engine has {str(seen)[:200]!r}"
    return next(filter(None, (disagreement(mine, theirs, f"{at}.{key}") for key, mine, theirs in pairs)), None)


def disagreements(expansion, trace):
    writes = [call for call in calls_of(trace) if call.method == "PUT"]
    candidates = []
    for resource in expansion["resources"]:
        pattern = re.compile(".*".join(map(re.escape, HOLE.split(resource["id"].lower()))), re.DOTALL)
        named = [call for call in writes if pattern.fullmatch(call.path)]
        if not named:
            return [f"the engine does not write {resource['id']}"]
        faults = [disagreement(resource["body"], call.body) for call in named]
        if all(faults):
            return [f"{resource['id']} {faults[0]}"]
        candidates += [call for call, fault in zip(named, faults, strict=True) if not fault]
    faults = [f"expand does not write {call.path}" for call in writes if call not in candidates]
    if len(writes) != len(expansion["resources"]):
        faults.append(f"{len(expansion['resources'])} writes, but the engine makes {len(writes)}")
    outputs = {name: output["value"] for name, output in expansion["outputs"].items()}
    seen = {name: plain(output["value"]) for name, output in trace["outputs"].items()}
    return faults + list(filter(None, [disagreement(outputs, seen, "outputs")]))
