"""Dates. Only ISO 8601 input is understood; any other form gives a symbolic result."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from armnorm.evaluation.errors import Undecided
from armnorm.evaluation.functions.registry import builtin
from armnorm.evaluation.values import expect

_DURATION = re.compile(r"(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_FIELDS = {"yyyy": "%Y", "yy": "%y", "MM": "%m", "dd": "%d", "HH": "%H", "hh": "%I", "mm": "%M", "ss": "%S"}
_ISO = "yyyy-MM-ddTHH:mm:ssZ"
_STANDARD = {
    "u": "yyyy-MM-dd HH:mm:ssZ",
    "s": "yyyy-MM-ddTHH:mm:ss",
    "o": "yyyy-MM-ddTHH:mm:ss.0000000+00:00",
    "O": "yyyy-MM-ddTHH:mm:ss.0000000+00:00",
    "d": "MM/dd/yyyy",
}
_INPUT_FORMS = ("%Y-%m-%dT%H:%M:%SZ", "%Y%m%dT%H%M%SZ", "%Y-%m-%d %H:%M:%SZ")


def _read(value: Any) -> datetime:
    for form in _INPUT_FORMS:
        with suppress(ValueError):
            return datetime.strptime(expect(value, str), form).replace(tzinfo=UTC)
    raise Undecided


def _written(moment: datetime, form: str) -> str:
    def field(match: re.Match[str]) -> str:
        if match[0] not in _FIELDS:
            raise Undecided
        return moment.strftime(_FIELDS[match[0]])

    if len(form := _STANDARD.get(form, form)) < 2:
        raise Undecided
    return re.sub(r"""([yMdHhmsfFtzKg%\\'"])\1*""", field, form)


@builtin("dateTimeAdd", derives=True)
def _date_time_add(base: Any, duration: Any, form: Any = _ISO) -> str:
    moment = _read(base)
    if not (parts := _DURATION.fullmatch(expect(duration, str))):
        raise Undecided
    years, months, days, hours, minutes, seconds = (int(parts[1] + (digits or "0")) for digits in parts.groups()[1:])
    # As in .NET's XmlConvert, a year is 365 days and a month 30.
    whole_years = int(months / 12)
    days += (years + whole_years) * 365 + (months - whole_years * 12) * 30
    moment += timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return _written(moment, expect(form, str))


builtin("dateTimeToEpoch")(lambda value: int(_read(value).timestamp()))
builtin("dateTimeFromEpoch")(lambda seconds: _written(datetime.fromtimestamp(expect(seconds, int), UTC), _ISO))
