"""Parameter sets to try when the user gives none. Their number is capped, however many switches there are."""

from collections.abc import Callable, Iterator
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from armnorm.evaluation.arguments import Arguments
from armnorm.evaluation.blueprints import Declared
from armnorm.evaluation.declarations import Type
from armnorm.evaluation.examples import ANY, EMPTY, Examples
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.values import canonical
from armnorm.template.structure import lower_keys

Values = dict[str, Any]
_TOKEN = "_artifactslocationsastoken"
_MAX_CHOICES = 12
_MAX_SEARCHES = 150
_MAX_COUNT = 20
_LONG_LOOP = 12  # Its last indexes have two digits.


class Option(NamedTuple):
    """A value worth trying for one parameter."""

    name: str
    label: str
    value: Any


class ParameterSet(NamedTuple):
    """`changes` are made to the values with which the template is known to deploy."""

    label: str
    changes: list[Option]


def as_arguments(values: Values) -> Arguments:
    return {name: {"value": value} for name, value in values.items()}


def with_options(values: Values, options: list[Option]) -> Values:
    return values | {option.name: option.value for option in options}


class ParameterSets:
    def __init__(self, parameters: list[Declared], target: Target) -> None:
        self.examples = Examples()
        # The Marketplace fills these two in, and the links into the offer hang on them.
        filled = {"_artifactslocation": target.template_url.partition("?")[0], _TOKEN: ""}
        self._open = [declared for declared in parameters if declared.name.lower() not in filled]
        self.base: Values = {
            name: filled[name.lower()] if name.lower() in filled else self.examples.of(kind, name)
            for name, _, kind in (declared for declared in parameters if not declared.is_optional)
        }
        self.options = {declared.name: list(self._options_of(declared)) for declared in self._open}
        for name, schema, _ in parameters:  # A default that is spelled out leads to a copy of the offer's folder.
            if _is_folder(name, schema) and (default := str(schema.get("defaultValue"))).startswith("http"):
                folder = filled["_artifactslocation"].rpartition("/")[0] + "/" * default.endswith("/")
                self.options[name] = [Option(name, f"{name} as the Marketplace sets it", folder)]
                self._open = [declared for declared in self._open if declared.name != name]
        for name in (name for name, _, _ in parameters if name.lower() == _TOKEN):
            self.options[name] = [Option(name, f"{name} as the Marketplace sets it", "?sv=2024-01-01&sig=Token")]
        self._types = {declared.name: declared.type for declared in parameters}
        self._other_admits: Callable[[str, Any], bool] = lambda name, value: True
        self.optional = {declared.name for declared in self._open if declared.is_optional}

    def _options_of(self, declared: Declared) -> Iterator[Option]:
        name, _, kind = declared
        candidates = [("set", self.examples.of(kind, name, whole=True))]
        if kind.allowed and kind.kind != "bool":
            numbers = range(min(len(kind.allowed), _MAX_CHOICES))
            candidates = [(f"= allowed value {n + 1}", self.examples.of(kind, name, variant=n)) for n in numbers]
        elif kind.kind == "bool":
            candidates = [("= true", True), ("= false", False)]
        elif kind.kind == "int":
            amounts = (1, 5, *(bound for bound in kind.bounds.values() if abs(bound) <= _MAX_COUNT))
            candidates += ((f"= {amount}", amount) for amount in amounts)
        elif kind.kind in ("array", "object"):
            candidates += ((f"in variant {n + 1}", self.examples.of(kind, name, whole=True, variant=n)) for n in (1, 2))
            candidates.append(("with no optional member", self.examples.of(kind, name)))
        if kind.kind in EMPTY:
            candidates.append(("= 0" if kind.kind == "int" else "empty", EMPTY[kind.kind]))
        if getattr(kind.other_items, "kind", "") == "string" and isinstance(typical := candidates[0][1], list):
            candidates.append(("with empty items", ["", *typical[:1], ""]))
        if kind.kind == "int" or (kind.kind == "string" and len(kind.allowed) > _MAX_CHOICES):
            candidates.append(("left open", self.examples.sample(kind, name)))
        seen = set()
        for label, value in candidates:
            if canonical(value) not in seen and kind.admits(value):
                seen.add(canonical(value))
                yield Option(name, f"{name} {label}", value)

    def for_a_long_loop(self, name: str) -> list[Any]:
        """A value that makes a loop long, if the type has one."""
        kind, value = self._types[name], list[Any]()
        item = kind.other_items if isinstance(kind.other_items, Type) else ANY
        if kind.kind == "array":
            value = [self.examples.of(item, f"{name}[{at}]", variant=at) for at in range(_LONG_LOOP)]
        return [each for each in (value or _LONG_LOOP,) if self.admits(name, each)]

    def admits(self, name: str, value: Any) -> bool:
        return self._types[name].admits(value) and self._other_admits(name, value)

    def keep_to(self, admits: Callable[[str, Any], bool]) -> None:
        """Leaves out the values that another template does not take, where that leaves any."""
        self._other_admits = admits
        for name, options in self.options.items():
            options[:] = [option for option in options if admits(name, option.value)]
            if name in self.base and options and not admits(name, self.base[name]):
                self.base[name] = options[0].value

    @property
    def typical(self) -> dict[str, list[Any]]:
        """The values of each parameter that a customer chooses. None is symbolic."""
        values = {name: [option.value for option in self.options[name]] for name, _, _ in self._open}
        return {name: self.examples.concrete(each) for name, each in values.items() if each}

    @property
    def switches(self) -> list[list[Option]]:
        choices = (self.options[name] for name, _, kind in self._open if kind.kind == "bool" or kind.allowed)
        return [options for options in choices if options[1:]]

    def each_option(self) -> Iterator[Option]:
        """Every parameter's first, then every second, and so on."""
        return (option for option in chain.from_iterable(zip_longest(*self.options.values())) if option)

    def find_base(self, progress_with: Callable[[Values], float]) -> list[Option]:
        """Changes the base, one value at a time, for as long as that takes the template further.

        `progress_with` is infinite for values with which it deploys.
        """
        made: list[Option] = []
        best, searches = progress_with(self.base), 0
        while best < float("inf") and searches < _MAX_SEARCHES:
            scores: list[tuple[float, Option]] = []
            for option in self.each_option():
                if searches >= _MAX_SEARCHES or (scores and scores[-1][0] == float("inf")):
                    break
                searches += 1
                scores.append((progress_with(with_options(self.base, [option])), option))
            if not scores or max(score for score, _ in scores) <= best:
                break
            best, option = max(scores, key=lambda pair: pair[0])
            self.base = with_options(self.base, [option])
            made.append(option)
        return made

    def combined(self) -> Iterator[ParameterSet]:
        """Between them, these hold every option."""
        filled = [[o for o in options if not _is_empty(o)] for options in self.options.values()]
        for position in range(max(map(len, filled), default=0)):
            label = f"choice {position + 1} of every parameter" if position else "every parameter set"
            yield ParameterSet(label, [options[position % len(options)] for options in filled if options])
        empty = list(filter(_is_empty, self.each_option()))
        yield ParameterSet("optional parameters empty", [option for option in empty if option.name in self.optional])
        yield ParameterSet("required parameters empty", [o for o in empty if o.name not in self.optional])

    def mixed(self) -> Iterator[ParameterSet]:
        """With the combined ones, these show every two switches in all four positions."""
        switches = self.switches
        for bit in range((len(switches) - 1).bit_length() if switches else 0):
            for flip in (0, 1):
                picked = [options[(number >> bit & 1) ^ flip] for number, options in enumerate(switches)]
                yield ParameterSet(f"mix {2 * bit + flip + 1} of the switches", picked)


def _is_folder(name: str, schema: dict[str, Any]) -> bool:
    """Older offers mark the parameter in its metadata."""
    return name.lower() == "_artifactslocation" or "artifactsbaseurl" in lower_keys(schema.get("metadata"))


def _is_empty(option: Option) -> bool:
    return option.value in ("", [], {}) or (isinstance(option.value, list) and "" in option.value)
