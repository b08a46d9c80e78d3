"""Measures how armnorm's output reads: how much of Bicep's own wording it keeps, and how large it is.

    python benchmarks/output.py FOLDER

FOLDER is searched for `template.json` files. A `bicep-1.0.json` beside one is Bicep's 1.0 output for the same source.
"""

import argparse
import json
from pathlib import Path

import armnorm


def dependencies(value):
    """Every `dependsOn` entry, at any depth."""
    if isinstance(value, dict) and isinstance(value.get("dependsOn"), list):
        yield from value["dependsOn"]
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from dependencies(member)


def minified_size(template):
    return len(json.dumps(template, ensure_ascii=False, separators=(",", ":")).encode())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    sizes, matches = [], []
    for file in sorted(parser.parse_args().folder.rglob("template.json")):
        template = json.loads(file.read_bytes())
        try:
            result = armnorm.convert(template)
        except armnorm.Refusal:
            continue
        sizes.append((minified_size(template), minified_size(result)))
        if (reference := file.with_name("bicep-1.0.json")).exists():
            ours = set(dependencies(result))
            matches += (entry in ours for entry in dependencies(json.loads(reference.read_bytes())))
    if not sizes:
        parser.error("no template.json below that folder converts")
    before, after = map(sum, zip(*sizes, strict=True))
    print(f"{len(sizes)} templates, minified: {before:,} bytes in, {after:,} out ({after / before:.2f}x)")
    if matches:
        print(f"{sum(matches)} of Bicep's {len(matches)} dependsOn entries match ({sum(matches) / len(matches):.1%})")


if __name__ == "__main__":
    main()
