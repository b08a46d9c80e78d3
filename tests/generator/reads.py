"""Expressions that read an earlier resource, guarded so that 2.0 accepts them. `this` is the reader, if a resource."""

from tests import builders as b


def read(level, this, *, secret):
    value = read_by_id(level, secret) or read_by_symbol(level, this, secret)
    return level.pick(
        value,
        value,
        f"if(parameters('on'), {value}, 'skipped')",
        f"fn.pick(parameters('on'), string({value}))",
        f"map(createArray('a'), lambda('x', fn.tag(concat(lambdaVariables('x'), string({value})))))",
    )


def read_by_id(level, secret):
    """The id may or may not be that of the existing resource 'known'."""
    if level.tries("opaque ids", 6):
        id = "parameters('someId')"
    elif level.is_home and level.tries("names that may coincide", 6):
        id = f"resourceId('{b.STORE}', parameters('named'))"
    else:
        return None
    return level.pick(f"reference({id}, '{b.VERSION}').endpoints.web", *[f"listKeys({id}, '{b.VERSION}').key"] * secret)


def read_by_symbol(level, this, secret):
    if not level.declared:
        return level.pick("parameters('label')", "fn.wrap(parameters('label'))", "createArray(parameters('flag'))")
    other = level.pick(*level.declared)
    if not other.count:
        return read_of(level, this, other, None, secret)
    if other.is_collectable and not (this and this.count) and level.one_in(2):  # ARM forbids references() in a loop.
        member = ".outputs.plain.value" if other.kind == "module" else ".marker"
        items = f"map(references('{other.symbol}'), lambda('x', lambdaVariables('x'){member}))"
        return f"if(and(greater({other.count}, 0), {other.enabled_at('0') or 'true()'}), {items}, 'none')"
    if this and this.count == other.count:
        return read_of(level, this, other, "copyIndex()", secret)
    return f"if(greater({other.count}, 0), {read_of(level, this, other, f'sub({other.count}, 1)', secret)}, 'none')"


def read_of(level, this, other, index, secret):
    symbol = f"format('{other.symbol}[{{0}}]', {index})" if index else f"'{other.symbol}'"
    symbol = level.pick(symbol, symbol, other.id or symbol)
    if other.kind == "module":
        reads = module_reads(level, symbol, secret)
    elif other.kind == "outside":  # It has an output of the same name as every module's nullable one.
        reads = [f"reference({symbol}).outputs.maybe.value", f"tryGet(reference({symbol}).outputs.maybe, 'value')"]
    else:
        reads = [f"reference({symbol}).endpoints.web", f"reference({symbol}, '{b.VERSION}', 'full').location"]
        if secret:
            reads += [f"listKeys({symbol}, '{b.VERSION}').key", f"createArray(tryGet(reference({symbol}), 'given'))"]
    value, enabled = level.pick(*reads), other.enabled_at(index or "")
    return value if not enabled or (this and enabled == this.condition) else f"if({enabled}, {value}, 'off')"


def module_reads(level, symbol, secret):
    shown, secure = f"reference({symbol}).outputs", f"listOutputsWithSecureValues({symbol}, '2022-09-01')"
    reads = [f"{shown}.plain.value", f"coalesce(tryGet(tryGet({shown}, 'maybe'), 'value'), 'null')", f"{shown}.maybe"]
    if secret:
        reads += [f"{secure}.secret", f"createArray(tryGet({secure}, 'logins'))"]
    if "optional secrets" in level.shapes:
        reads += [f"{shown}.open.value.host", f"{shown}.auth.value", *[f"{secure}.maybeOpen"] * secret]
    return reads
