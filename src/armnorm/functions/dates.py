"""Dates in ISO 8601 with a zone. How the engine reads any other depends on its host."""

import re
from typing import TYPE_CHECKING, Any

from armnorm.functions.characters import as_text
from armnorm.functions.values import Failure, Undecided, as_int, expect

if TYPE_CHECKING:
    from datetime import datetime

_MOMENT = r"(?a)\d{4}-\d\d-\d\d[T ]([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,6})?(Z|[+-](0\d|1[0-3]):[0-5]\d)|\d{8}T\d{6}Z"
_DURATION = r"(?a)(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?"
_ISO = "yyyy-MM-ddTHH:mm:ssZ"
_ROUND_TRIP = "yyyy-MM-ddTHH:mm:ss.fffffffzzz"
_STANDARD = {"u": "yyyy-MM-dd HH:mm:ssZ", "s": _ISO[:-1], "o": _ROUND_TRIP, "O": _ROUND_TRIP, "d": "MM/dd/yyyy"}
_EPOCH = "1970-01-01T00:00:00Z"


def _read(value: Any) -> "datetime":
    from datetime import datetime

    if not re.fullmatch(_MOMENT, text := as_text(value)):
        raise Undecided
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Failure("the date does not exist") if "-" in text else Undecided from None
    return _moved(moment, 0)


def _moved(moment: "datetime", seconds: int) -> "datetime":
    from datetime import timedelta

    try:
        moment += timedelta(seconds=seconds)
    except OverflowError:
        raise Failure("the date is out of range") from None
    if moment.utcoffset() and moment.year in (1, 9999):  # It may be out of range in UTC.
        raise Undecided
    return moment


def _written(moment: "datetime", form: str) -> str:
    numbers = {"M": moment.month, "d": moment.day, "H": moment.hour, "m": moment.minute, "s": moment.second}
    numbers["h"] = moment.hour % 12 or 12
    fields = {letter * width: f"{number:0{width}}" for letter, number in numbers.items() for width in (1, 2)}
    fields |= {"f" * width: f"{moment.microsecond:06}0"[:width] for width in range(1, 8)}
    fields |= {"yyyy": f"{moment.year:04}", "yy": f"{moment.year % 100:02}", "zzz": moment.isoformat()[-6:]}

    def field(run: re.Match[str]) -> str:
        if run[0] not in fields:
            raise Undecided
        return fields[run[0]]

    if not 1 < len(form := _STANDARD.get(form, form)) < 100:
        raise Undecided
    return re.sub(r"""([yMdHhmsfFtzKg%\\'"])\1*""", field, form)


def _seconds_in(duration: str) -> int:
    if not (found := re.fullmatch(_DURATION, duration)):
        raise Failure("the duration is not valid") if re.fullmatch("[A-Z0-9-]*", duration) else Undecided
    if any(len(digits) > 9 for digits in found.groups("")):
        raise Undecided
    years, months, days, hours, minutes, seconds = (int(digits) for digits in found.groups("0")[1:])
    days += (years + months // 12) * 365 + months % 12 * 30  # The calendar plays no part.
    return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * (-1 if found[1] else 1)


def date_time_add(base: Any, duration: Any, form: Any = _ISO) -> str:
    duration, form = as_text(duration), as_text(form)
    moment = _moved(_read(base), _seconds_in(duration))
    if moment.utcoffset() and form in (_ISO, "u"):  # Whether the time is first turned to UTC.
        raise Undecided
    return _written(moment, form)


def date_time_to_epoch(value: Any) -> int:
    since = _read(value) - _read(_EPOCH)
    return since.days * 86_400 + since.seconds


def date_time_from_epoch(seconds: Any) -> str:
    if isinstance(expect(seconds, int, str, float), str | float):
        raise Undecided
    return _written(_moved(_read(_EPOCH), as_int(seconds)), _ISO)
