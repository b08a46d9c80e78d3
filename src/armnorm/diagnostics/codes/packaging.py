"""ARM5xx: `package`."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    "ARM501": Code("error", "A required file is missing", "add it to the root of the offer's folder"),
    "ARM502": Code("error", "A UI output names no parameter", "remove the output, or add the parameter"),
    "ARM503": Code(
        "error",
        "A required parameter has no UI output",
        "add it to `parameters.outputs` in createUiDefinition.json, or give it a default",
    ),
    "ARM504": Code("warning", "A link is left out of the package", "copy the file into the offer's folder"),
    "ARM505": Code("error", "Two files would have one name in the package", "remove or rename one of them"),
    "ARM506": Code("warning", "mainTemplate.bicep is not used", "remove mainTemplate.json to have it built afresh"),
    "ARM507": Code(
        "note", "A parameters file is left out", "if the offer needs this file, give it another name and form"
    ),
    "ARM508": Code("note", "An earlier package is left out", "keep packages outside the offer's folder"),
    "ARM509": Code("error", "It is unclear which file is meant", "choose with --main FILE and --ui FILE"),
    "ARM510": Code("error", "A name would unpack outside the offer's folder", "rename the file"),
}
