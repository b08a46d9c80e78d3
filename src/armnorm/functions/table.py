"""The functions by name, and the way to call one."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from armnorm.functions import (
    dates,
    encodings,
    equality,
    formatting,
    hashes,
    ids,
    lambdas,
    laziness,
    members,
    networks,
    numbers,
    objects,
    parsing,
    sequences,
    strings,
    uris,
)
from armnorm.functions.values import Failure, Undecided, expect

_MANY = 2**31


class Function(NamedTuple):
    run: Callable[..., Any]
    least: int
    most: int


def _fail(message: Any) -> NoReturn:
    """Only a plain `str` is shown: a secret is an instance of a subclass."""
    raise Failure(message if type(message) is str and message else "the template calls it")


def _lazy(name: str) -> Callable[..., Any]:
    return lambda *args: laziness.chosen(name, args)


# The result spells out what is in the arguments, in new strings or numbers.
_DERIVING = {
    "add": Function(numbers.arithmetic(operator.add), 2, 2),
    "sub": Function(numbers.arithmetic(operator.sub), 2, 2),
    "mul": Function(numbers.arithmetic(operator.mul), 2, 2),
    "div": Function(numbers.arithmetic(numbers.quotient), 2, 2),
    "mod": Function(numbers.arithmetic(numbers.remainder), 2, 2),
    "range": Function(numbers.range_of, 2, 2),
    "int": Function(numbers.to_int, 1, 1),
    "float": Function(numbers.to_float, 1, 1),
    "tolower": Function(strings.recasing(str.lower), 1, 1),
    "toupper": Function(strings.recasing(str.upper), 1, 1),
    "trim": Function(strings.trim, 1, 1),
    "replace": Function(strings.replace, 3, 3),
    "split": Function(strings.split, 2, 2),
    "substring": Function(strings.substring, 2, 3),
    "padleft": Function(strings.pad_left, 2, 3),
    "string": Function(formatting.to_string, 1, 1),
    "format": Function(formatting.format_text, 1, _MANY),
    "join": Function(formatting.join, 2, 2),
    "json": Function(parsing.parse_json, 1, 1),
    "base64": Function(encodings.base64, 1, 1),
    "base64tostring": Function(encodings.base64_to_string, 1, 1),
    "base64tojson": Function(encodings.base64_to_json, 1, 1),
    "datauri": Function(encodings.data_uri, 1, 1),
    "datauritostring": Function(encodings.data_uri_to_string, 1, 1),
    "uricomponent": Function(encodings.uri_component, 1, 1),
    "uricomponenttostring": Function(encodings.uri_component_to_string, 1, 1),
    "uri": Function(uris.uri, 2, 2),
    "parseuri": Function(uris.parse_uri, 1, 1),
    "builduri": Function(uris.build_uri, 1, 1),
    "datetimeadd": Function(dates.date_time_add, 2, 3),
    "datetimetoepoch": Function(dates.date_time_to_epoch, 1, 1),
    "datetimefromepoch": Function(dates.date_time_from_epoch, 1, 1),
    "parsecidr": Function(networks.parse_cidr, 1, 1),
    "cidrsubnet": Function(networks.cidr_subnet, 3, 3),
    "cidrhost": Function(networks.cidr_host, 2, 2),
    "resourceid": Function(ids.resource_id, 2, _MANY),
    "subscriptionresourceid": Function(ids.subscription_resource_id, 2, _MANY),
    "managementgroupresourceid": Function(ids.management_group_resource_id, 2, _MANY),
    "tenantresourceid": Function(ids.tenant_resource_id, 2, _MANY),
    "extensionresourceid": Function(ids.extension_resource_id, 3, _MANY),
}
# These derive from a string, but only pass on an array's items.
_ON_EITHER = {
    "concat": Function(sequences.concat, 0, _MANY),
    "first": Function(sequences.first, 1, 1),
    "last": Function(sequences.last, 1, 1),
    "take": Function(sequences.take, 2, 2),
    "skip": Function(sequences.skip, 2, 2),
}
# The result is made of the very objects in the arguments, or is a constant.
_CARRYING = {
    "true": Function(lambda: True, 0, 0),
    "false": Function(lambda: False, 0, 0),
    "null": Function(lambda: None, 0, 0),
    "fail": Function(_fail, 1, 1),
    "if": Function(_lazy("if"), 3, 3),
    "and": Function(_lazy("and"), 2, _MANY),
    "or": Function(_lazy("or"), 2, _MANY),
    "coalesce": Function(_lazy("coalesce"), 0, _MANY),
    "min": Function(numbers.extreme(min), 1, _MANY),
    "max": Function(numbers.extreme(max), 1, _MANY),
    "tryget": Function(members.try_get, 2, _MANY),
    "indexfromend": Function(members.index_from_end, 2, 2),
    "tryindexfromend": Function(members.try_index_from_end, 2, _MANY),
    "array": Function(sequences.array, 1, 1),
    "createarray": Function(lambda *items: list(items), 0, _MANY),
    "flatten": Function(sequences.flatten, 1, 1),
    "distinct": Function(sequences.distinct, 1, 1),
    "createobject": Function(objects.create_object, 0, _MANY),
    "objectkeys": Function(objects.object_keys, 1, 1),
    "items": Function(objects.items, 1, 1),
    "shallowmerge": Function(objects.shallow_merge, 1, 1),
    "union": Function(objects.union, 2, _MANY),
    "intersection": Function(objects.intersection, 2, _MANY),
}
_WITH_LAMBDAS = {
    "map": Function(lambdas.map_items, 2, 2),
    "filter": Function(lambdas.filter_items, 2, 2),
    "reduce": Function(lambdas.reduce_items, 3, 3),
    "sort": Function(lambdas.sort_items, 2, 2),
    "toobject": Function(lambdas.to_object, 2, 3),
    "groupby": Function(lambdas.group_by, 2, 3),
    "mapvalues": Function(lambdas.map_values, 2, 2),
}
# The result is a fact about the arguments, or a hash of them.
_DESCRIBING = {
    "not": Function(lambda value: not expect(value, bool), 1, 1),
    "bool": Function(numbers.to_bool, 1, 1),
    "equals": Function(equality.equals, 2, 2),
    "less": Function(numbers.comparison(operator.lt), 2, 2),
    "lessorequals": Function(numbers.comparison(operator.le), 2, 2),
    "greater": Function(numbers.comparison(operator.gt), 2, 2),
    "greaterorequals": Function(numbers.comparison(operator.ge), 2, 2),
    "startswith": Function(strings.starts_with, 2, 2),
    "endswith": Function(strings.ends_with, 2, 2),
    "like": Function(strings.like, 2, 2),
    "length": Function(sequences.length, 1, 1),
    "empty": Function(sequences.empty, 1, 1),
    "contains": Function(sequences.contains, 2, 2),
    "indexof": Function(sequences.index_of, 2, 2),
    "lastindexof": Function(sequences.last_index_of, 2, 2),
    "guid": Function(hashes.guid, 1, _MANY),
    "uniquestring": Function(hashes.unique_string, 1, _MANY),
    "getroleassignmentname": Function(hashes.role_assignment_name, 1, 1),
}

FUNCTIONS = _DERIVING | _ON_EITHER | _CARRYING | _WITH_LAMBDAS | _DESCRIBING
TAKE_LAMBDAS = frozenset(_WITH_LAMBDAS)


def derives(name: str, args: Sequence[Any]) -> bool:
    """Whether the result spells out its arguments in new strings or numbers, and so is as secret as they are."""
    return name in _DERIVING or (name in _ON_EITHER and not any(isinstance(arg, list) for arg in args))


def check_arity(name: str, count: int) -> None:
    if not FUNCTIONS[name].least <= count <= FUNCTIONS[name].most:
        raise Failure(f"it does not take {count} argument(s)")


def apply(name: str, args: Sequence[Any]) -> Any:
    """`name` is in lower case, and a name outside `FUNCTIONS` is undecided. Only `TAKE_LAMBDAS` may get a `Lambda`."""
    if name not in FUNCTIONS:
        raise Undecided
    check_arity(name, len(args))
    try:
        return FUNCTIONS[name].run(*args)
    except RecursionError:
        raise Undecided from None


def apply_lazily(name: str, args: Sequence[Any], evaluate: Callable[[Any], Any]) -> Any:
    """Calls one of `LAZY`, and passes only the arguments that it needs through `evaluate`."""
    check_arity(name, len(args))
    return laziness.chosen(name, args, evaluate)
