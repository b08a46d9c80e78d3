"""What the engine answered when it was given a value of a type."""

import json
from pathlib import Path

_LINES = (Path(__file__).parent / "data/types.jsonl").read_text(encoding="utf-8").splitlines()
ROWS = [row for row in map(json.loads, _LINES) if row.get("declaration") != "invalid"]
