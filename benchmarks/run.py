"""Times whole armnorm processes beside the floor: a Python process that imports click, and loads and dumps the file.

    python benchmarks/run.py [FOLDER] [--jobs convert,check] [--runs 5] [--each]

FOLDER is searched for `template.json` and `main.json` files, or else for any JSON. Without it, templates are generated.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import templates

FLOOR = """
import sys, click, orjson
sys.stdout.buffer.write(orjson.dumps(orjson.loads(open(sys.argv[1], "rb").read()), option=orjson.OPT_INDENT_2))
"""
LIBRARY = """
import sys, orjson, armnorm
verb, *paths = sys.argv[1:]
if verb == "package":
    armnorm.package(*paths)
else:
    template, *parameters = (orjson.loads(open(path, "rb").read()) for path in paths)
    result = getattr(armnorm, verb)(template, **({"parameters": parameters[0]} if parameters else {}))
    sys.stdout.buffer.write(orjson.dumps(result, default=list, option=orjson.OPT_INDENT_2))
"""
# A child's peak memory starts at its parent's, so a small process does the starting and the timing.
STARTER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""
VERBS = ("convert", "check", "package", "expand", "verify")
JOBS = (*VERBS, *(f"library-{verb}" for verb in VERBS), "jq")
ARMNORM = str(Path(sys.executable).with_name("armnorm"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    exit_code: int


def cost_of(command):
    seconds, peak, code = subprocess.check_output([sys.executable, "-S", "-c", STARTER, *map(str, command)]).split()
    return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), int(code))


def offer_for(file, scratch):
    folder = scratch / "offer"
    folder.mkdir(exist_ok=True)
    shutil.copyfile(file, folder / "mainTemplate.json")
    outputs = dict.fromkeys(json.loads(file.read_bytes()).get("parameters", {}), "")
    (folder / "createUiDefinition.json").write_text(json.dumps({"handler": "", "parameters": {"outputs": outputs}}))
    return folder


def command_for(job, file, scratch):
    verb = job.removeprefix("library-")
    if verb == "jq":
        return ["jq", ".", file]
    paths = [file]
    if verb == "package":
        paths = [offer_for(file, scratch), scratch / "offer.zip"]
    elif verb in ("expand", "verify"):
        (none := scratch / "none.json").write_text('{"parameters": {}}')
        paths.append(min(file.parent.glob("*.parameters.json"), default=none))
    if job != verb:
        return [sys.executable, "-c", LIBRARY, verb, *paths]
    return [ARMNORM, verb, paths[0], *(["-o" if verb == "package" else "-p", paths[1]] if paths[1:] else [])]


def measure(file, jobs, runs, scratch):
    """The best of `runs`, with the jobs taking turns so that noise hits them alike."""
    commands = {"floor": [sys.executable, "-c", FLOOR, file]} | {job: command_for(job, file, scratch) for job in jobs}
    rounds = [{job: cost_of(command) for job, command in commands.items()} for _ in range(runs)]
    return {job: min(costs[job] for costs in rounds) for job in commands}


def row(name, job, cost, floor):
    note = f" (exit {cost.exit_code})" if cost.exit_code else ""
    times, memory = cost.seconds / floor.seconds, cost.megabytes / floor.megabytes
    print(
        f"| {name} | {job}{note} | {cost.seconds * 1000:.0f} | {times:.2f} | {cost.megabytes:.0f} | {memory:.2f} |",
        flush=True,
    )


def inputs(folder, scratch):
    if folder:
        files = [*folder.rglob("template.json"), *folder.rglob("main.json")] or list(folder.rglob("*.json"))
        yield from ((str(file.relative_to(folder)), file) for file in sorted(files))
    else:
        for name, template in templates.generated():
            (file := scratch / "generated.json").write_text(json.dumps(template, indent=2))
            yield name, file


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--jobs", type=lambda text: text.split(","), default=JOBS, help=f"from {', '.join(JOBS)}")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--each", action="store_true", help="print a row for each file of FOLDER, not a summary")
    options = parser.parse_args()
    jobs = [job for job in options.jobs if job != "jq" or shutil.which("jq")]

    print("| Input | Job | ms | x floor | Peak MB | x floor |\n|---|---|--:|--:|--:|--:|")
    results, sizes = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, file in inputs(options.folder, Path(scratch)):
            sizes[name], results[name] = file.stat().st_size, measure(file, jobs, options.runs, Path(scratch))
            for job, cost in results[name].items() if options.each or not options.folder else ():
                row(name, job, cost, results[name]["floor"])
    for job in jobs if options.folder and results else ():
        by_ratio = sorted(results, key=lambda name: results[name][job].seconds / results[name]["floor"].seconds)
        picked = {"median": by_ratio[len(by_ratio) // 2], "worst": by_ratio[-1], "largest": max(sizes, key=sizes.get)}
        for label, name in picked.items():
            row(f"{label}: {name}", job, results[name][job], results[name]["floor"])


if __name__ == "__main__":
    main()
