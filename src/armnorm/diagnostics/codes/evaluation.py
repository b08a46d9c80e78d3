"""ARM6xx: `expand`, `verify` and `diff`."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    "ARM601": Code("error", "The deployment would fail", "fix the template or the parameters"),
    "ARM602": Code("error", "A parameter's value is needed", "give it a value in a parameters file, and pass -p"),
    "ARM603": Code("error", "The template cannot be evaluated offline", "deploy it to a test subscription instead"),
    "ARM604": Code("error", "The two templates deploy differently", "compare what `armnorm expand` shows for each"),
    "ARM605": Code(
        "warning", "The comparison is inconclusive", "pass a parameters file with which the original deploys"
    ),
    "ARM606": Code("error", "The update changes what a customer gets", "make sure that each change is meant"),
    "ARM607": Code(
        "warning", "The template fails with its own defaults", "mend the original, or make the parameter required"
    ),
}
