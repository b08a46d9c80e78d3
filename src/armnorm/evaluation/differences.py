"""One way in which two deployments differ, and the search for those between two values."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from armnorm.diagnostics import Path, jmespath_of
from armnorm.evaluation.display import MASK, shown_id, shown_key, spelled
from armnorm.evaluation.errors import Failure
from armnorm.evaluation.instances import instantiated
from armnorm.evaluation.terms import equals
from armnorm.evaluation.trace import Record, Request
from armnorm.evaluation.values import MISSING, Symbolic, canonical, is_concrete, is_op, key_value, origins_in
from armnorm.functions import Undecided
from armnorm.template.structure import DEPLOYMENT_TYPE

Change = Literal["added", "removed", "renamed", "narrowed", "widened", "changed"]


class Difference(NamedTuple):
    """`subject` is the name or id of an entry in `section`, and `keys` lead into that.

    Not `is_certain` where two symbolic values are spelled differently, and may be equal all the same.
    """

    section: str
    subject: str
    message: str
    change: Change = "changed"
    keys: Path = ()
    is_certain: bool = True
    source: Path = ()  # where a resource or a deployment is declared

    @property
    def path(self) -> str:
        return jmespath_of((self.section, self.subject, *self.keys) if self.section else ())


def about_request(request: Request, message: str, change: Change = "changed", **fields: Any) -> Difference:
    section = "resources" if request.method == "PUT" else "required"
    return Difference(section, shown_id(request.id, request.type), message, change, source=request.source, **fields)


def about_deployment(record: Record, message: str, **fields: Any) -> Difference:
    return Difference("deployments", shown_id(record.id, DEPLOYMENT_TYPE), message, source=record.source, **fields)


def doubt(message: str) -> Difference:
    return Difference("", "", message, is_certain=False)


def in_values(old: Any, new: Any, at: Difference, *, is_secret: bool = False) -> Iterator[Difference]:
    """Each differing part, as a copy of `at` with its own keys and message."""
    if _is_converted_template(old, new):
        yield at._replace(message="holds a template as data, which is converted and not compared", is_certain=False)
    elif isinstance(old, dict) and isinstance(new, dict):
        # A key that is secret on one side may be in the clear on the other.
        secret_keys = {key: key for key in (*old, *new) if type(key) is not str and origins_in(key_value(key))}
        is_certain = at.is_certain and not any(isinstance(key_value(k), Symbolic) for k in old.keys() ^ new.keys())
        for position, key in enumerate(old | new):
            name = f"{MASK}{position}" if is_secret else shown_key(secret_keys.get(key, key), position)
            inner = at._replace(keys=(*at.keys, name), is_certain=is_certain)
            yield from in_values(old.get(key, MISSING), new.get(key, MISSING), inner, is_secret=is_secret)
    elif isinstance(old, list) and isinstance(new, list) and (len(old) == len(new) or (old and new)):
        for position in range(max(len(old), len(new))):
            first, second = (side[position] if position < len(side) else MISSING for side in (old, new))
            yield from in_values(first, second, at._replace(keys=(*at.keys, position)), is_secret=is_secret)
    elif canonical(old) != canonical(new):
        is_secret = is_secret or bool(origins_in([old, new]))
        texts = ["absent" if value is MISSING else MASK if is_secret else spelled(value) for value in (old, new)]
        is_certain = old is MISSING or new is MISSING or equals(old, new) is False or _can_differ(old, new)
        message = f"{texts[0]} {'became' if is_certain else 'may differ from'} {texts[1]}"
        yield at._replace(message=message, is_certain=is_certain and at.is_certain)


def _can_differ(old: Any, new: Any) -> bool:
    """They are two run-time values, or are made from one, and come out differently for some text in its place."""
    if _is_plain_source(old) and _is_plain_source(new):
        return True
    first, second = (side.sources if isinstance(side, Symbolic) else () for side in (old, new))
    if first != second or len(first) != 1:
        return False
    try:
        results = instantiated([old, new], {first[0]: "Some Text"})
    except (Failure, Undecided):
        return False
    return all(isinstance(result, str) for result in results) and bool(results[0] != results[1])


def _is_plain_source(value: Any) -> bool:
    """An input, or a member of a resource whose id is known. Two of these can be made to differ."""
    if is_op(value, "get"):
        return is_concrete(value.args[1]) and _is_plain_source(value.args[0])
    return isinstance(value, Symbolic) and value.sources == (value,) and is_concrete(list(value.args))


def _is_converted_template(old: Any, new: Any) -> bool:
    are_templates = all(isinstance(side, dict) and side.keys() >= {"$schema", "resources"} for side in (old, new))
    return are_templates and _has_2_0(old) and not _has_2_0(new)


def _has_2_0(value: Any) -> bool:
    if isinstance(value, dict):
        return "languageVersion" in value or any(map(_has_2_0, value.values()))
    return isinstance(value, list) and any(map(_has_2_0, value))
