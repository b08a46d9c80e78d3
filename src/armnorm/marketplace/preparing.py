"""Makes a template ready for the Marketplace."""

from typing import Any

from armnorm.conversion.pipeline import Conversion, Options, lower


def prepare(document: Any, options: Options, ui: Any = None) -> Conversion:
    """One template of an offer, as it should ship. `ui` is the UI definition, for the main template."""
    return lower(document, options)


def lower_for_marketplace(document: Any, options: Options) -> Conversion:
    """Like `lower`, for a main template on its own."""
    return prepare(document, options)
