"""Whether .NET accepts a regular expression. Its grammar differs from Python's and from the browser's."""

import re
from collections.abc import Iterator
from itertools import pairwise

_ESCAPE = r"\\(?:[pP]\{[^}]*\}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|c[@-_a-z]|k[<']\w+[>']|\d+|.|$)"
_OPENER = r"\((?:\?(?:[:=!>]|<[=!]|[<'](?=[\w-])(?:\w+)?(?:-\w+)?[>']|[imnsx+-]*:|(?=\())|(?!\?))"
_TOKEN = (
    rf"(?P<escape>{_ESCAPE})|(?P<set>\[\^?+\]?+(?:\\.|[^\]\\])*+\])|(?P<setting>\(\?(?:#[^)]*|[imnsx+-]+)\))"
    rf"|(?P<open>{_OPENER})|(?P<repeat>(?:[*+?]|\{{(?P<least>\d+)(?:,(?P<most>\d*))?\}})\??)|(?P<other>.)"
)
_CATEGORY = r"\\[pP]\{(?:L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfson]?|Is[\w-]+)\}"
_CONTROLS = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))


def fault_in(pattern: str) -> str | None:
    return next(_faults(pattern), None)


def _faults(pattern: str) -> Iterator[str]:
    tokens = list(re.finditer(_TOKEN, pattern, re.DOTALL))
    groups = sum(bool(re.fullmatch(r"\((?:\?[<']\w+[>'])?", token["open"] or "")) for token in tokens)
    depth, may_repeat = 0, False
    for token in tokens:
        text = token[0]
        if token["repeat"]:
            if not may_repeat:
                yield f"`{text}` has nothing to repeat"
            if token["most"] and float(token["most"]) < float(token["least"]):
                yield f"the bounds of `{text}` are reversed"
        elif token["set"]:
            yield from _faults_in_set(text[1:-1].removeprefix("^"))
        elif token["escape"]:
            if text[1:2].isdigit():
                if len(text) == 2 and int(text[1]) > groups:
                    yield f"`{text}` names no group"
            elif text[1:2] == "k" and text[2:]:
                if f"(?{text[2:]}" not in pattern:
                    yield f"`{text}` names no group"
            elif not (text[1:] in tuple("ABGZz") or _is_escape(text)):
                yield f"`{text}` is no escape"
        elif token["other"] in ("[", "("):
            yield "a `[` is never closed" if text == "[" else "a `(?` starts no known kind of group"
        depth += bool(token["open"]) - (text == ")")
        if depth < 0:
            yield "a `)` closes nothing"
        may_repeat = not (token["repeat"] or token["open"] or token["setting"] or text == "|")
    if depth:
        yield "a `(` is never closed"


def _faults_in_set(body: str) -> Iterator[str]:
    parts = re.findall(f"{_ESCAPE}|.", body, re.DOTALL)
    yield from (f"`{part}` is no escape" for part in parts if part[0] == "\\" and not _is_escape(part))
    if ("-", "[") in pairwise(parts[1:]):  # .NET would subtract a second set here, which no browser does.
        yield "`-[` starts a set within a set"
    while parts[2:]:
        low, dash, high = parts[:3]
        if dash == "-" and low != "\\-" and (start := _character(low)):
            if (end := _character(high)) is None or end < start:
                yield f"`{low}-{high}` is no range"
            del parts[:2]
        del parts[0]


def _is_escape(text: str) -> bool:
    return _character(text) is not None or text[1:] in tuple("dDsSwW") or bool(re.fullmatch(_CATEGORY, text))


def _character(text: str) -> str | None:
    """The one character that `text` stands for, if it is one."""
    if text[0] != "\\":
        return text
    letter, rest = text[1:2], text[2:]
    if rest and letter in "xuc":
        return chr(ord(rest.upper()) - 64 if letter == "c" else int(rest, 16))
    if octal := re.match("[0-7]{1,3}", text[1:]):
        return chr(int(octal[0], 8))
    return _CONTROLS.get(letter) or (letter if re.fullmatch(r"\W", letter) else None)
