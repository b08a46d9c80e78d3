"""Writes the tables of docs/codes.md and docs/certification.md from the code: python docs/catalogue.py"""

from pathlib import Path

from armnorm.diagnostics.codes import CODES
from armnorm.marketplace.codes import CERTIFICATION_CODES
from armnorm.marketplace.rules import RULES

PAGE = Path(__file__).with_name("codes.md")
RULES_PAGE = Path(__file__).with_name("certification.md")
HEADINGS = {
    "ARM0": "Unusable input or output",
    "ARM1": "No 1.0 form",
    "ARM2": "Templates that ARM would reject",
    "ARM3": "Warnings and notes",
    "ARM4": "`check`",
    "ARM5": "`package`",
    "ARM6": "`expand` and `verify`",
    "ARM7": "Certification: templates",
    "ARM8": "Certification: the UI definition and other files",
}


def page() -> str:
    lines = [PAGE.read_text(encoding="utf-8").partition("\n## ")[0].rstrip()]
    for prefix, heading in HEADINGS.items():
        lines += ["", f"## {heading}", "", "| Code | Severity | Meaning | What to do |", "|---|---|---|---|"]
        lines += (
            f"| {code} | {meaning.severity} | {meaning.title} | {meaning.hint} |"
            for code, meaning in sorted((CODES | CERTIFICATION_CODES).items())
            if code.startswith(prefix)
        )
    return "\n".join(lines) + "\n"


def rules_page() -> str:
    before, header, _ = RULES_PAGE.read_text(encoding="utf-8").partition("| Code | Finding | Why | Fix | arm-ttk |\n")
    rows = (
        f"| {rule.code}{'*' * rule.everywhere} | {rule.meaning.title} | {rule.reason} | {rule.meaning.hint} "
        f"| {rule.meaning.arm_ttk or 'none'} |\n"
        for rule in RULES
    )
    return "".join([before, header, "|---|---|---|---|---|\n", *rows])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    RULES_PAGE.write_text(rules_page(), encoding="utf-8")
