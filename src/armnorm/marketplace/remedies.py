"""Which repair is tried on which finding, and the note that reports it."""

from typing import NamedTuple

from armnorm.diagnostics import Diagnostic, Path
from armnorm.diagnostics.codes import Code
from armnorm.transforms.repairs.add_missing_bound import add_missing_bound
from armnorm.transforms.repairs.balance_braces import balance_braces
from armnorm.transforms.repairs.compute_empty_argument import compute_empty_argument
from armnorm.transforms.repairs.compute_size_key import compute_size_key, compute_size_key_in_argument
from armnorm.transforms.repairs.declare_implied_location import declare_implied_location
from armnorm.transforms.repairs.match_argument_type import match_argument_type
from armnorm.transforms.repairs.rename_parameter import rename_lookalike
from armnorm.transforms.repairs.rename_reserved_parameter import rename_artifacts_location, rename_location
from armnorm.transforms.repairs.respell_location_default import respell_location_default
from armnorm.transforms.repairs.respell_safe_output import respell_safe_output
from armnorm.transforms.repairs.secure_parameter import secure_parameter
from armnorm.transforms.repairs.subject import Repair


class Remedy(NamedTuple):
    """`finding` is the code that it is tried on: in a level with `of_level`, in a call with `of_argument`."""

    code: str
    title: str
    finding: str
    of_level: Repair | None = None
    of_argument: Repair | None = None
    hint: str = "nothing to do: it deploys the same"

    @property
    def meaning(self) -> Code:
        return Code("note", f"Repaired: {self.title}", self.hint)

    def note(self, keys: Path) -> Diagnostic:
        return Diagnostic(self.code, f"repaired: {self.title}", keys, self.meaning.hint, rule=self.meaning)


REMEDIES = (
    Remedy("ARM741", "a parameter got its missing bound", "ARM704", add_missing_bound),
    Remedy("ARM742", "a module's parameter that was only named like a secret is renamed", "ARM707", rename_lookalike),
    Remedy("ARM743", "a parameter that is named like a secret is now secure", "ARM707", secure_parameter),
    Remedy("ARM744", "the two sides of a module call now agree", "ARM706", of_argument=match_argument_type),
    Remedy("ARM745", "an empty argument is now an expression", "ARM706", of_argument=compute_empty_argument),
    Remedy("ARM746", "an output that shows no secret is respelled", "ARM705", respell_safe_output),
    Remedy(
        "ARM747",
        "a `vmSize` that arm-ttk cannot follow is respelled",
        "ARM712",
        compute_size_key,
        compute_size_key_in_argument,
    ),
    Remedy("ARM748", "the braces in a string are balanced", "ARM702", balance_braces),
    Remedy("ARM749", "a module's implied location is now a parameter's default", "ARM702", declare_implied_location),
    Remedy("ARM750", "a module's `_artifactsLocation` is renamed", "ARM716", rename_artifacts_location),
    Remedy("ARM751", "a module's `location`, whose value is computed, is renamed", "ARM702", rename_location),
    Remedy("ARM752", "a default of `location` that is no region is respelled", "ARM702", respell_location_default),
)
# These depend on several files, so they are no part of a template's rounds.
IDLE_MODULE = Remedy("ARM753", "a linked template got a module that is never deployed", "ARM702")
BLANK_DEFAULT = Remedy(
    "ARM754",
    "a nullable parameter behind a list of choices got a blank default",
    "ARM801",
    hint="nothing to do, unless the template gets its parameters from a `parametersLink`",
)
