"""ARM1xx to ARM3xx: what conversion refuses, or has to say."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    # Valid 2.0 that has no 1.0 form.
    "ARM101": Code("error", "Unknown construct", "remove it, or turn off the experimental feature that adds it"),
    "ARM102": Code(
        "error",
        "Bicep extension",
        "remove the `extension` statement, and manage its resources another way, such as with a deployment script",
    ),
    "ARM103": Code(
        "error",
        "Resource behaviour that only 2.0 has",
        "remove it from the Bicep source, and choose with a bool parameter and `if` instead",
    ),
    "ARM104": Code("error", "`@retryOn`", "remove the decorator, or drop the retries with --allow no-retries"),
    "ARM105": Code("error", "A check has no 1.0 form", "simplify it, or leave all checks out with --allow no-checks"),
    "ARM106": Code("error", "Root parameter or output of type `any`", "give it a type, such as `object`"),
    "ARM107": Code(
        "error",
        "Root value whose secrecy 1.0 cannot keep",
        "wrap the array in an object, as in `@secure() param logins { items: login[] }`",
    ),
    "ARM108": Code(
        "error",
        "Root output that can be null at run time",
        "give it a fallback, as in `value ?? ''`, or return the type's empty value with --allow null-outputs",
    ),
    "ARM109": Code(
        "error",
        "2.0 template that its parent evaluates",
        "make it a Bicep module, or write it in place with `expressionEvaluationOptions.scope` set to `inner`",
    ),
    "ARM110": Code(
        "error",
        "Cannot tell which resource is meant",
        "name the resource by its symbol, or with the same name expression that declares it",
    ),
    "ARM111": Code(
        "error",
        "A value cannot cross a module boundary in 1.0",
        "give the parameter or output an object type that holds the value",
    ),
    "ARM112": Code(
        "error",
        "A `list*` call cannot be delayed",
        "declare the existing resource and its consumer in a module that depends on what creates the resource",
    ),
    "ARM113": Code(
        "error",
        "A function cannot be inlined",
        "compute the value in steps, with variables or a module",
    ),
    "ARM114": Code("error", "2.0 remains after conversion", "remove the construct, and report this as a fault"),
    # Well-formed templates that ARM would reject.
    "ARM201": Code("error", "Malformed expression", "fix it, or start with `[[` if it is meant as plain text"),
    "ARM202": Code("error", "Repeated symbolic name", "give each resource a symbolic name of its own"),
    "ARM203": Code("error", "Unknown symbolic name", "use a key of `resources`; letter case matters"),
    "ARM204": Code("error", "Invalid user-defined function or call", "fix the function, or the call to it"),
    "ARM205": Code("error", "Invalid type", "use an ARM type, or a `$ref` that leads to one"),
    "ARM206": Code("error", "ARM limit exceeded", "move part of the template into a module or a linked template"),
    "ARM207": Code("error", "Incomplete declaration", "add the missing key"),
    # The conversion succeeded, but there is something to know.
    "ARM302": Code(
        "warning", "A linked, computed or embedded template is not converted", "convert that template on its own"
    ),
    "ARM304": Code(
        "warning",
        "Partner Center adds no usage attribution",
        "if you publish this as an offer, pass its id to `armnorm package --tracking-id`",
    ),
    "ARM306": Code("warning", "The output is past an ARM limit", "make the template smaller before you deploy it"),
    "ARM307": Code("note", "A loss that --allow permits", "remove the --allow option to have this refused"),
    "ARM308": Code("error", "A warning under --strict", "fix what the warning says, or leave out --strict"),
}
