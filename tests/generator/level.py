"""What the generator knows while it writes one template level."""

from dataclasses import dataclass, field
from random import Random


@dataclass
class Declared:
    """`kind` is "site", "existing", "module" or "outside", which is an existing deployment."""

    symbol: str
    kind: str
    count: str | None = None
    condition: str | None = None
    id: str | None = None
    is_collectable: bool = False
    waits: list[str] = field(default_factory=list)

    def enabled_at(self, index):
        return self.condition and self.condition.replace("copyIndex()", index)


@dataclass
class Level:
    """Only levels in the root's own group share the secret. It is written once, and read only after that, since a
    race would make the two deployments differ. `after_secret` is what a reader must wait for, once it is written.
    """

    random: Random
    shapes: frozenset[str]
    scope: str
    is_home: bool
    depth: int = 0
    prefix: str = "r"
    has_arguments: bool = True
    may_write_secret: bool = True
    after_secret: list[str] | None = None
    declared: list[Declared] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)

    def pick(self, *choices):
        return self.random.choice(choices)

    def one_in(self, times):
        return not self.random.randrange(times)

    def tries(self, shape, one_in=2):
        return shape in self.shapes and self.one_in(one_in)

    def takes_role(self, role):
        """ARM rejects two declarations of one resource."""
        is_free = role not in self.roles
        self.roles.add(role)
        return is_free

    def some_loop(self):
        return self.pick(*[other for other in self.declared if other.count] or [None])
