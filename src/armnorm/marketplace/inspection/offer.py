"""Which of an offer's files arm-ttk takes for what."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from armnorm.marketplace.inspection.blind_spots import Locator
from armnorm.marketplace.inspection.documents import MAIN_NAMES, Document, Part
from armnorm.marketplace.inspection.powershell import member, members, truthy

_UI = "createuidefinition.json"


class Inspected:
    """`files` are the JSON files by their names in the package.

    `deployed` is the template that Azure starts from. `main` is the one that arm-ttk takes for it: the first at the
    root that has one of the usual names. Without `by_arm_ttk`, no file is taken for what it is not.
    """

    def __init__(self, files: Mapping[str, bytes], *, by_arm_ttk: bool = True) -> None:
        self._by_arm_ttk = by_arm_ttk
        self.documents = [Document(name, files[name]) for name in sorted(files, key=_listing_order)]
        self.locators = {document: Locator(document) for document in self.documents}
        self.deployed = next(filter(None, map(self.at_root, MAIN_NAMES)), None)
        self.main = next(filter(None, map(self.at_root, sorted(MAIN_NAMES))), None) if by_arm_ttk else self.deployed
        self.ui = self.at_root(_UI)

    def at_root(self, lower_name: str) -> Document | None:
        return next((each for each in self.documents if each.name.lower() == lower_name and truthy(each.value)), None)

    @cached_property
    def templates(self) -> list[Document]:
        return [
            each
            for each in self.documents
            if each in (self.main, self.deployed) or "deploymenttemplate" in each.schema.lower()
        ]

    @cached_property
    def levels(self) -> list[Part]:
        return [part for template in self.templates for part in (template.root, *template.inner)]

    @cached_property
    def borrowers(self) -> list[Document]:
        """A linked template with no inner ones is tested with those of the main template, as if they were its own."""
        exempt = ("parameters.", "prereq.", "createuidefinition.", *MAIN_NAMES)
        return [each for each in self.templates if not each.inner and not each.base_name.startswith(exempt)]

    def roles(self) -> Iterator[tuple[Part, bool]]:
        """Each level with whether it is judged as part of a main template. Some are judged both ways."""
        for part in self.levels:
            yield part, part.document.base_name in MAIN_NAMES
            if part.keys and part.document is self.main and self.borrowers:
                yield part, False

    @cached_property
    def parameter_files(self) -> list[Document]:
        return [
            each
            for each in self.documents
            if "deploymentparameters" in each.schema.lower()
            or (each.value and not each.schema and each.base_name.endswith(".parameters.json"))
        ]

    @cached_property
    def ui_outputs(self) -> dict[str, Any]:
        return dict(members(self.ui and self.ui.value, "parameters", "outputs"))

    def parameter(self, name: str) -> Any:
        return member(self.main and self.main.value, "parameters", name)

    def templates_beside_ui(self) -> Iterator[tuple[Document, Document | None]]:
        """The templates that the UI's outputs are compared with, and the file that causes it, if not the UI itself.

        Some files set off the UI's tests again, which then take the template that was read last.
        """
        if not (self.ui and self.deployed and (last := self.main)):
            return
        yield self.deployed, None
        if last is not self.deployed:
            yield last, last
        for each in self.documents if self._by_arm_ttk else ():
            if each in self.templates:
                last = each
            elif last is not self.main and each.base_name != _UI:
                label = each.schema.lower() or each.base_name.removesuffix(".json")
                if "all" in label or "createuidefinition" in label:  # "all" is the name of a group of tests.
                    yield last, each


def _listing_order(name: str) -> tuple[list[str], str]:
    *folders, base_name = name.lower().split("/")
    return folders, base_name
