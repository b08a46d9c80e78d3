"""ARM0xx: the input or the output cannot be used at all."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    "ARM001": Code("error", "The file cannot be read", "check the path and its permissions"),
    "ARM002": Code("error", "The file is not JSON", "fix the file here, or compile it again with `bicep build`"),
    "ARM003": Code("error", "The JSON is not the expected kind of file", "pass the template that `bicep build` writes"),
    "ARM004": Code("error", "A section has the wrong JSON type", "fix it, or compile it again with `bicep build`"),
    "ARM005": Code("error", "The input is past one of armnorm's limits", "split it into smaller parts"),
    "ARM006": Code("error", "The output cannot be written", "check that the folder exists and is writable"),
    "ARM007": Code("error", "Bicep is not installed", "run `az bicep install`, or see https://aka.ms/bicep-install"),
    "ARM008": Code("error", "Bicep could not compile the file", "fix what the compiler reports"),
    "ARM009": Code("error", "An input of the GitHub Action is not valid", "fix the step's `with` section"),
    "ARM010": Code("warning", "Bicep warns", "fix it, or set the rule's level in bicepconfig.json"),
}
