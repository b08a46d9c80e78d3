"""One template level, with all that is known about it. Transforms take one and return another."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import cached_property, reduce
from operator import attrgetter, is_, or_
from typing import Any, TypeAlias

from armnorm.analysis.dependencies import Dependencies
from armnorm.analysis.facts import Facts
from armnorm.analysis.interface import Interface
from armnorm.analysis.mentions import Mention, read_mention
from armnorm.analysis.symbols import Symbols, Target
from armnorm.analysis.types import SharedTypes, Types
from armnorm.diagnostics import Diagnostic, Path, Problem
from armnorm.expressions.access import Use, uses_in
from armnorm.expressions.names import READS, Functions
from armnorm.expressions.nodes import Expr
from armnorm.expressions.syntax import parse, unparse
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Template, entries, without
from armnorm.template.walk import READING_SECTIONS, SECTIONS, sites_of_entry, with_sites

Rewrite: TypeAlias = Callable[[Expr, Path], Expr]
Report: TypeAlias = Callable[[Diagnostic], None]


class Site:
    """One expression. `text` is what the file says, or None once the expression has been rewritten."""

    __slots__ = ("calls", "is_key", "node", "path", "text")

    def __init__(self, node: Expr, path: Path, text: str | None, is_key: bool) -> None:
        self.node, self.path, self.text, self.is_key = node, path, text, is_key
        self.calls: Functions = node.calls if isinstance(node, tuple) else 0

    @property
    def printed(self) -> str:
        """What no transform has touched keeps its text, unless it is wrapped."""
        return unparse(self.node) if self.text is None or "\n" in self.text else self.text


_Section: TypeAlias = tuple[Any, list[Site], Functions]  # Its JSON, its sites, and at least all that they call.
_NO_SECTION: _Section = (None, [], 0)
_calls, _is_key = attrgetter("calls"), attrgetter("is_key")


class Level:
    """Never changes. Its successor shares all that a change leaves true, so each piece of analysis is done once."""

    def __init__(self, template: Template, earlier: "Level | None" = None, shared: SharedTypes | None = None) -> None:
        """`template` is normalized, and its expressions are well formed. `Level.read` sees to the latter."""
        self.template = template
        self._shared: SharedTypes | None = earlier._shared if earlier else shared
        self.interface: Interface = earlier.interface if earlier else Interface()
        self._sections: dict[str, _Section] = earlier._sections.copy() if earlier else {}
        self._facts: Facts | None = earlier._facts if earlier else None
        self._types: Types | None = earlier._types if earlier else None
        self._symbols: Symbols | None = earlier._symbols if earlier else None
        self._dependencies: Dependencies | None = earlier._dependencies if earlier else None

    @staticmethod
    def read(template: Template, report: Report = lambda _: None, shared: SharedTypes | None = None) -> "Level":
        """Parses each expression. A malformed one is reported, and becomes null so that more can be found."""
        level = Level(template, shared=shared)
        try:
            level.sites()
        except Problem:
            return Level(_without_malformed(template, report), shared=shared)
        return level

    @property
    def resources(self) -> Any:
        return self.template["resources"]

    @property
    def is_symbolic(self) -> bool:
        return type(self.template["resources"]) is dict

    @cached_property
    def facts(self) -> Facts:
        if self._facts is None or not self._facts.hold_for(self.template):
            self._facts = Facts(self.template, lambda: self.types)
        return self._facts

    @cached_property
    def types(self) -> Types:
        if self._types is None or not self._types.hold_for(self.template):
            self._types = Types(self.template, self._types, self._shared)
        return self._types

    @cached_property
    def symbols(self) -> Symbols:
        """Only a symbolic level has them."""
        if self._symbols is None or not self._symbols.hold_for(self.resources, self.facts):
            self._symbols = Symbols(self.template, self.facts)
        return self._symbols

    @cached_property
    def dependencies(self) -> Dependencies:
        if self._dependencies is None or not self._dependencies.hold_for(self.resources, self.symbols):
            self._dependencies = Dependencies(self.resources, self.symbols)
        return self._dependencies

    def sites(self, wanted: Functions | None = None, sections: Iterable[str] = SECTIONS) -> list[Site]:
        """The expressions that call one of the wanted functions, or all of them."""
        found: list[Site] = []
        for name in sections:
            _, sites, calls = self._indexed(name)
            found += (
                sites if wanted is None else [site for site in sites if site.calls & wanted] if calls & wanted else ()
            )
        return found

    def mention(self, target: Target, use: Use, path: Path) -> Mention:
        """A read with its scope: the loops around it, and the tests that it has to pass."""
        return read_mention(self.template, self.facts, target, use, path)

    def reads_of(self, wanted: Container[str]) -> list[Mention]:
        """The reads, by symbol, of the wanted resources."""
        symbols, found = self.symbols, []
        for site in self.sites(READS, READING_SECTIONS):
            for use in uses_in(site.node, READS):
                with suppress(Problem):  # spell_out_targets reports these.
                    if (target := symbols.read_target(use.call)) and target.symbol in wanted:
                        found.append(self.mention(target, use, site.path))
        return found

    def with_template(self, template: Template) -> "Level":
        return self if template is self.template else Level(template, self)

    def with_section(self, name: str, holder: Any) -> "Level":
        return Level(self.template | {name: holder}, self)

    def with_resources(self, by_key: dict[Any, Any]) -> "Level":
        """An array stays an array."""
        return self.with_section("resources", by_key if self.is_symbolic else list(by_key.values()))

    def with_remaining(self, name: str, holder: Any) -> "Level":
        """Like `with_section`, but a section that is now empty goes."""
        return self.with_section(name, holder) if holder else self.with_template(without(self.template, name))

    def with_entries(self, name: str, changed: dict[Any, Any]) -> "Level":
        """Replaces these entries of a section, or adds them to one that is an object."""
        holder = self.template.get(name, {})
        known = holder if type(holder) is dict else dict(enumerate(holder))
        if all(map(is_, map(known.get, changed), changed.values())):
            return self
        return self.with_section(name, known | changed if known is holder else list((known | changed).values()))

    def with_interface(self, interface: Interface) -> "Level":
        level = Level(self.template, self)
        level.interface = interface
        return level

    def rewritten(
        self, wanted: Functions, rewrite: Rewrite, report: Report, sections: Iterable[str] = SECTIONS
    ) -> "Level":
        """Passes each expression that calls a wanted function through `rewrite`, which may raise `Problem`."""
        level = self
        for name in sections:
            _, sites, calls = level._indexed(name)
            changes: dict[int, Site] = {}
            for position, site in enumerate(sites) if calls & wanted else ():
                if site.calls & wanted:
                    try:
                        if (changed := rewrite(site.node, site.path)) is not site.node:
                            changes[position] = _site(changed, site.path, site.is_key)
                    except Problem as problem:
                        report(problem.at(site.path))
            level = level._with_sites(name, changes) if changes else level
        return level

    def printed(self) -> "Level":
        """The same level as plain JSON."""
        texts = [(text, site.path, site.is_key) for site in self.sites() if (text := site.printed) != site.text]
        return self.with_template(with_sites(self.template, texts)) if texts else self

    def _with_sites(self, name: str, changes: dict[int, Site]) -> "Level":
        holder, sites, calls = self._sections[name]
        written = [(site.text or site.node, site.path, site.is_key) for site in changes.values()]
        level = self.with_section(name, with_sites(holder, written, 1))
        if not any(map(_is_key, changes.values())):  # A new key changes the paths below it.
            sites = sites.copy()
            for position, site in changes.items():
                sites[position] = site
                calls |= site.calls
            level._sections[name] = level.template[name], sites, calls
        return level

    def _indexed(self, name: str) -> _Section:
        holder, section = self.template.get(name), self._sections.get(name, _NO_SECTION)
        if section[0] is not holder:
            sites = _sites_of(name, self.template, section)
            section = self._sections[name] = holder, sites, reduce(or_, map(_calls, sites), 0)
        return section


def _site(node: Expr, path: Path, is_key: bool) -> Site:
    """JSON has no place for a tree as a key, nor can it tell a literal from its value."""
    return Site(node, path, None if isinstance(node, tuple) and not is_key else unparse(node), is_key)


def _sites_of(name: str, template: Template, earlier: _Section) -> list[Site]:
    """An entry that the earlier version of the section shares is not walked again."""
    holder, earlier_sites, _ = earlier
    before = dict(entries(holder or ()))
    kept: dict[Any, list[Site]] = defaultdict(list)
    for site in earlier_sites:
        kept[site.path[1]].append(site)
    sites: list[Site] = []
    for key, entry in entries(template.get(name, ())):
        if before.get(key) is entry:
            sites += kept.get(key, ())
            continue
        for written, path, is_key in sites_of_entry(entry, (name, key), template):
            node, text = (parse(written), written) if type(written) is str else (written, None)
            sites.append(Site(node, path, text, is_key))
    return sites


def _without_malformed(template: Template, report: Report) -> Template:
    malformed = []
    for name in SECTIONS:
        for key, entry in entries(template.get(name, ())):
            for written, path, is_key in sites_of_entry(entry, (name, key), template):
                try:
                    to_expression(written)
                except Problem as problem:
                    report(problem.at(path))
                    malformed.append(("[null()]", path, is_key))
    return dict(with_sites(template, malformed))
