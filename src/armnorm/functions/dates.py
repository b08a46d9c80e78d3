"""Dates in ISO 8601 with a zone. How the engine reads any other depends on its host."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from armnorm.functions.characters import as_text
from armnorm.functions.values import Failure, Undecided, as_int, expect

_MOMENT = r"(?a)\d{4}-\d\d-\d\d[T ]([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,6})?(Z|[+-](0\d|1[0-3]):[0-5]\d)|\d{8}T\d{6}Z"
_DURATION = r"(?a)(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?"
_ISO = "yyyy-MM-ddTHH:mm:ssZ"
_ROUND_TRIP = "yyyy-MM-ddTHH:mm:ss.fffffffzzz"
_DATES, _TIMES = {"d": "MM/dd/yyyy", "D": "dddd, dd MMMM yyyy"}, {"t": "HH:mm", "T": "HH:mm:ss"}
_IN_UTC = {"u": "yyyy-MM-dd HH:mm:ssZ", **dict.fromkeys("rR", "ddd, dd MMM yyyy HH:mm:ss 'GMT'")}
_STANDARD = {
    **_DATES,
    **_TIMES,
    **_IN_UTC,
    **{name: f"{_DATES[date]} {_TIMES[time]}" for name, date, time in map(tuple, ("gdt", "GdT", "fDt", "FDT"))},
    **dict.fromkeys("oO", _ROUND_TRIP),
    **dict.fromkeys("mM", "MMMM dd"),
    **dict.fromkeys("yY", "yyyy MMMM"),
    "s": "yyyy-MM-ddTHH:mm:ss",
}
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def _read(value: Any) -> datetime:
    if not re.fullmatch(_MOMENT, text := as_text(value)):
        raise Undecided
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Failure("the date does not exist") if "-" in text else Undecided from None
    return _moved(moment, 0)


def _moved(moment: datetime, seconds: int) -> datetime:
    try:
        moment += timedelta(seconds=seconds)
    except OverflowError:
        raise Failure("the date is out of range") from None
    if moment.utcoffset() and moment.year in (1, 9999):  # It may be out of range in UTC.
        raise Undecided
    return moment


def _written(moment: datetime, form: str) -> str:
    numbers = {"M": moment.month, "d": moment.day, "H": moment.hour, "m": moment.minute, "s": moment.second}
    numbers["h"] = moment.hour % 12 or 12
    fields = {letter * width: f"{number:0{width}}" for letter, number in numbers.items() for width in (1, 2)}
    fields |= {"f" * width: f"{moment.microsecond:06}0"[:width] for width in range(1, 8)}
    month, weekday = _MONTHS.split()[moment.month - 1], _WEEKDAYS.split()[moment.weekday()]
    fields |= {"MMM": month[:3], "MMMM": month, "ddd": weekday[:3], "dddd": weekday}
    fields |= {"y" * width: f"{moment.year:0{width}}" for width in (3, 4, 5)} | {"yy": f"{moment.year % 100:02}"}
    offset = moment.isoformat()[-6:]
    fields |= {"zz": offset[:3], "zzz": offset, "K": offset, "tt": "AM" if moment.hour < 12 else "PM"}

    def field(run: re.Match[str]) -> str:
        if run[1] or run[2]:
            return run[1] or run[2]
        if run[0] not in fields:
            raise Undecided
        return fields[run[0]]

    if not 1 < len(form := _STANDARD.get(form, form)) < 100:
        raise Undecided
    return re.sub(r"""'([^'\\]+)'|\\(.)|([yMdHhmsfFtzKg%\\'"])\3*""", field, form)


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
    if form in _IN_UTC:
        moment = moment.astimezone(UTC)
    elif form == _ISO and moment.utcoffset():  # The engine of 2024 writes the local time, and then a Z.
        raise Undecided
    return _written(moment, form)


def date_time_to_epoch(value: Any) -> int:
    since = _read(value) - _EPOCH
    return since.days * 86_400 + since.seconds


def date_time_from_epoch(seconds: Any) -> str:
    if isinstance(expect(seconds, int, str, float), str) and re.fullmatch("[1-9][0-9]{,10}", seconds):
        seconds = int(seconds)
    if not isinstance(seconds, int):
        raise Undecided
    return _written(_moved(_EPOCH, as_int(seconds)), _ISO)
