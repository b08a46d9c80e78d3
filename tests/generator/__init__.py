"""Small 2.0 templates that mix every feature, with parameters to deploy them with. A seed decides everything."""

from random import Random
from typing import NamedTuple

from hypothesis import strategies as st

from tests import builders as b
from tests.generator.inputs import VALUES
from tests.generator.level import Level
from tests.generator.templates import template_of

# A template has about half of these, so that each also occurs without those that could hide its faults.
SHAPES = (
    "shared secret",  # One level writes it, and its parents, siblings and children read it as an existing resource.
    "names that may coincide",
    "opaque ids",
    "serial items of one name",
    "outside deployments",
    "either-or modules",
    "modules without arguments",
    "computed bools",
    "optional secrets",
    "optional outputs",
)
# It may name any resource, so it would hide what goes wrong only where armnorm is sure.
RARE = {"opaque ids"}


class Deployment(NamedTuple):
    template: dict
    parameter_sets: list[dict]
    shapes: frozenset[str]

    @property
    def may_be_refused(self):
        """1.0 cannot tell a tenant's resource from a namesake in another scope, and a parameter can be any name."""
        names = {resource["name"] for resource in self.template["resources"].values()}
        is_tenant = self.template["$schema"] == b.SCHEMAS["tenant"]
        return is_tenant and not names.isdisjoint({"[parameters('label')]", "[take(parameters('label'), 64)]"})


def deployment(seed, shapes=SHAPES):
    random = Random(seed)
    chosen = frozenset(shape for shape in shapes if random.random() < (0.2 if shape in RARE else 0.5))
    scope = random.choice(["resourceGroup"] * 6 + list(b.SCHEMAS))
    template = template_of(Level(random, chosen, scope, is_home=scope == "resourceGroup"))
    sets = [{name: random.choice(choices) for name, choices in VALUES.items()} for _ in range(3)]
    given = [b.as_arguments({name: value for name, value in each.items() if value is not None}) for each in sets]
    return Deployment(template, given, chosen)


def deployments():
    """A Hypothesis strategy for a template that must convert, and three sets of parameters."""
    return st.integers(0, 2**32).map(deployment).filter(lambda each: not each.may_be_refused).map(lambda each: each[:2])
