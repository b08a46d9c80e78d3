"""Writes the tables of docs/codes.md from the code: python docs/catalogue.py"""

from pathlib import Path

from armnorm.diagnostics.codes import CODES

PAGE = Path(__file__).with_name("codes.md")
HEADINGS = {
    "ARM0": "Unusable input or output",
    "ARM1": "No 1.0 form",
    "ARM2": "Templates that ARM would reject",
    "ARM3": "Warnings and notes",
    "ARM4": "`check`",
    "ARM5": "`package`",
    "ARM6": "`expand` and `verify`",
}


def page() -> str:
    lines = [PAGE.read_text(encoding="utf-8").partition("\n## ")[0].rstrip()]
    for prefix, heading in HEADINGS.items():
        lines += ["", f"## {heading}", "", "| Code | Severity | Meaning | What to do |", "|---|---|---|---|"]
        lines += (
            f"| {code} | {meaning.severity} | {meaning.title} | {meaning.hint} |"
            for code, meaning in CODES.items()
            if code.startswith(prefix)
        )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
