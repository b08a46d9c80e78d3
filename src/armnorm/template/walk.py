"""The one place that knows which strings of a template level ARM evaluates, and inside which loops."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from operator import is_, itemgetter
from typing import Any, TypeAlias

from armnorm.diagnostics import Diagnostic, Path, Problem
from armnorm.expressions.bindings import Loop
from armnorm.expressions.nodes import Expr
from armnorm.expressions.syntax import is_expression, parse, unparse
from armnorm.expressions.values import to_expression
from armnorm.template.normalizing import DECLARATION
from armnorm.template.structure import Resource, Template, entries, module_body, property_loops

Rewrite: TypeAlias = Callable[[Expr, Path], Expr]
Edit: TypeAlias = Callable[[str, Path], str]
# An expression: its text, its path, and whether it is the key at that path rather than the value.
Site: TypeAlias = tuple[str, Path, bool]

SECTIONS = ("parameters", "variables", "resources", "outputs")
ANY_EXPRESSION = ("[",)
_NEVER_EVALUATED = ("metadata", "comments", "resources")
_NEVER_EVALUATED_IN_DECLARATION = DECLARATION.types.keys() - {"defaultValue", "condition", "copy", "value"}
_text_of = itemgetter(0)


class _Section:
    """The expressions of one section. `sites` and `lowered` run in parallel, and `spans` gives each entry's share."""

    __slots__ = ("holder", "lowered", "sites", "spans", "text")

    def __init__(self, name: str, template: Template, earlier: "_Section | None") -> None:
        self.holder = template[name]
        self.sites: list[Site] = []
        self.lowered: list[str] = []
        self.spans: dict[Any, slice] = {}
        for key, entry in _evaluated_entries(name, self.holder):
            start = len(self.sites)
            if not earlier or not (span := earlier.spans.get(key)):
                self._add(_sites_of(entry, (name, key), template))
            elif (old := earlier.holder[key]) is entry:
                self.sites += earlier.sites[span]
                self.lowered += earlier.lowered[span]
            elif name == "resources" and old.get("properties", ()) is entry.get("properties"):
                self._add(_sites_of(entry | {"properties": None}, (name, key), template))
                self._add([site for site in earlier.sites[span] if site[1][2] == "properties"])
            else:
                self._add(_sites_of(entry, (name, key), template))
            self.spans[key] = slice(start, len(self.sites))
        self.text = "".join(self.lowered)

    def _add(self, sites: list[Site]) -> None:
        self.sites += sites
        self.lowered += map(str.lower, map(_text_of, sites))

    def is_copy_of(self, holder: Any) -> bool:
        return (
            type(holder) is type(self.holder) is dict
            and list(holder) == list(self.holder)
            and all(map(is_, holder.values(), self.holder.values()))
        )

    def positions(self, needles: Sequence[str]) -> Sequence[int]:
        if needles is ANY_EXPRESSION:
            return range(len(self.sites))
        found: list[int] = []
        for needle in needles:
            if needle in self.text:
                more = [position for position, text in enumerate(self.lowered) if needle in text]
                found = sorted({*found, *more}) if found else more
        return found


class Walker:
    """Finds and rewrites the expressions of one level, through all the versions that the chain makes of it.

    Templates are never changed in place, so what is the same object as before is not walked again.
    `needles` are lower-case texts that spare a rewrite the expressions that cannot concern it.
    """

    def __init__(self, report: Callable[[Diagnostic], None] = lambda _: None) -> None:
        self._report = report
        self._sections: dict[str, _Section] = {}

    def sites(
        self, template: Template, needles: Sequence[str] = ANY_EXPRESSION, sections: Iterable[str] = SECTIONS
    ) -> list[Site]:
        return [
            section.sites[at] for _, section in self._current(template, sections) for at in section.positions(needles)
        ]

    def text(self, template: Template) -> str:
        """Every expression of the level, in lower case, as one string."""
        return "".join([section.text for _, section in self._current(template, SECTIONS)])

    def rewrite(
        self, template: Template, needles: Sequence[str], rewrite: Rewrite, sections: Iterable[str] = SECTIONS
    ) -> Template:
        """An expression that does not change keeps its text, and all that does not change is shared."""
        return self.edit(template, needles, partial(self._rewritten, rewrite), sections)

    def edit(
        self, template: Template, needles: Sequence[str], edit: Edit, sections: Iterable[str] = SECTIONS
    ) -> Template:
        return self.edit_together(template, needles, lambda sites: [edit(text, at) for text, at, _ in sites], sections)

    def edit_together(
        self,
        template: Template,
        needles: Sequence[str],
        edit: Callable[[list[Site]], list[str]],
        sections: Iterable[str],
    ) -> Template:
        """`edit` is given one section's sites at a time, and returns their texts."""
        for name, section in self._current(template, sections):
            if not (positions := section.positions(needles)):
                continue
            sites, changes = [section.sites[position] for position in positions], []
            for position, (old, path, is_key), text in zip(positions, sites, edit(sites), strict=True):
                if text != old:
                    changes.append(site := (text, path, is_key))
                    section.sites[position], section.lowered[position] = site, text.lower()
            if changes:
                section.holder = _with_texts(section.holder, 1, changes)
                section.text = "".join(section.lowered)
                template = template | {name: section.holder}
                if any(site[2] for site in changes):  # A new key changes the paths below it.
                    del self._sections[name]
        return template

    def rewrite_part(self, part: Any, depth: int, sites: list[Site], rewrite: Rewrite) -> Any:
        """Rewrites `sites`, all of which are in `part`. The first `depth` keys of their paths lead to `part`."""
        rewritten = [(self._rewritten(rewrite, text, path), path, is_key) for text, path, is_key in sites]
        return _with_texts(part, depth, rewritten)

    def _rewritten(self, rewrite: Rewrite, text: str, path: Path) -> str:
        try:
            changed = rewrite(node := parse(text), path)
        except Problem as problem:
            self._report(problem.at(path))
            return text
        return text if changed is node else unparse(changed)

    def _current(self, template: Template, names: Iterable[str]) -> list[tuple[str, _Section]]:
        current = []
        for name in names:
            if holder := template.get(name):
                section = self._sections.get(name)
                if section is None or not (section.holder is holder or section.is_copy_of(holder)):
                    section = self._sections[name] = _Section(name, template, section)
                section.holder = holder
                if section.sites:
                    current.append((name, section))
        return current


def _evaluated_entries(section: str, holder: Any) -> Iterable[tuple[Any, Any]]:
    if section != "parameters":
        return entries(holder)
    # Few of a module's many parameters have a default that could hold an expression.
    return [
        (name, declared)
        for name, declared in holder.items()
        if (default := declared.get("defaultValue")) and (type(default) in (list, dict) or is_expression(default))
    ]


def _sites_of(entry: Any, path: Path, template: Template) -> list[Site]:
    if path[0] == "resources":
        return sites_in_resource(entry, path, template)
    if path[0] == "variables":
        return sites_in(entry, path)
    sites: list[Site] = []
    _collect(entry, path, sites, _NEVER_EVALUATED_IN_DECLARATION)
    return sites


def sites_in_resource(resource: Resource, path: Path, parent: Template) -> list[Site]:
    sites: list[Site] = []
    if module_body(resource, parent) is None:
        _collect(resource, path, sites, _NEVER_EVALUATED)
    else:
        _collect(resource | {"properties": resource["properties"] | {"template": None}}, path, sites, _NEVER_EVALUATED)
    if "resources" in resource:
        for key, child in entries(resource["resources"]):
            sites += sites_in_resource(child, (*path, "resources", key), parent)
    return sites


def sites_in(value: Any, path: Path = ()) -> list[Site]:
    """The expressions in a JSON value that is evaluated as a whole."""
    sites: list[Site] = []
    if type(value) is dict or type(value) is list:
        _collect(value, path, sites)
    elif is_expression(value):
        sites.append((value, path, False))
    return sites


def _collect(holder: Any, path: Path, sites: list[Site], skipped: Container[str] = ()) -> None:
    """The hottest loop of all, hence the inlined `is_expression`."""
    is_object = type(holder) is dict
    key: Any
    for key, value in holder.items() if is_object else enumerate(holder):
        if type(value) is str:
            if value and value[0] == "[" and value[-1] == "]" and value[1] != "[" and key not in skipped:
                sites.append((value, (*path, key), False))
        elif (type(value) is dict or type(value) is list) and key not in skipped:
            _collect(value, (*path, key), sites)
        if is_object and "[" in key and is_expression(key):  # After its value, whose path it is part of.
            sites.append((key, (*path, key), True))


def _with_texts(part: Any, depth: int, sites: list[Site]) -> Any:
    """`part` with these texts at their sites. Only what lies on the way to one is copied."""
    top = [part]
    copies: set[int] = set()
    for text, path, is_key in sites:
        holder: Any = top
        key: Any = 0
        for step in path[depth:]:
            if id(inner := holder[key]) not in copies:
                inner = holder[key] = inner.copy()
                copies.add(id(inner))
            holder, key = inner, step
        if is_key:
            members = [(text if name == key else name, value) for name, value in holder.items()]
            holder.clear()
            holder.update(members)
        else:
            holder[key] = text
    return top[0]


def loop_of(holder: dict[str, Any]) -> Loop | None:
    """The loop of a resource or an output."""
    copy = holder.get("copy")
    return Loop(copy.get("name", ""), to_expression(copy["count"])) if copy else None


def loops_at(template: Template, path: Path) -> list[Loop]:
    """The loops around the expression at `path` in a resource or an output, outermost first."""
    value = template[str(path[0])][path[1]]
    loops = [loop] if (loop := loop_of(value)) else []
    for depth in range(2, len(path) - 2):
        key, position, part = path[depth : depth + 3]
        if str(key).lower() == "copy" and type(position) is int and str(part).lower() == "input":
            for entry in property_loops({"copy": [value[key][position]]}):
                loops.append(Loop(entry["name"], to_expression(entry["count"]), takes_bare_index=False))
        value = value[key]
    return loops
