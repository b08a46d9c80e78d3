"""ARM5xx: `package`."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    "ARM501": Code("error", "A required file is missing", "add it to the offer's folder"),
    "ARM505": Code("error", "Two files would have one name in the package", "remove or rename one of them"),
    "ARM506": Code("warning", "The template's Bicep source is not used", "choose between the two with --main FILE"),
    "ARM507": Code("note", "A file is left out of the package", "if the offer needs it, add --include FILE"),
    "ARM509": Code("error", "It is unclear which file is meant", "choose with --main FILE and --ui FILE"),
    "ARM510": Code("error", "A name would unpack outside the offer's folder", "rename the file"),
    "ARM511": Code("error", "A file that the deployment needs is excluded", "narrow the --exclude pattern"),
    "ARM512": Code(
        "error",
        "It cannot be told which file a template names",
        "give the parameter `allowedValues`, or name the files with --include GLOB",
    ),
    "ARM513": Code("warning", "A file that the deployment may need is left out", "name the files with --include GLOB"),
    "ARM514": Code(
        "error", "The deployment needs a private file", "if every customer may have it, name it with --include FILE"
    ),
    "ARM515": Code("note", "The package is too large for the service catalog", "Partner Center takes up to 1 GB"),
    "ARM516": Code("error", "A template holds a secret", "pass it as a secure parameter, or use Key Vault"),
    "ARM517": Code(
        "error",
        "A linked template cannot be converted for all its callers",
        "link to one file by its full name and pass its parameters inline, or make it a module",
    ),
    "ARM518": Code("note", "An --exclude pattern matches no file", "give a path from the offer's folder"),
}
