"""What a transform can infer about values, with what its modules declare about their outputs."""

from armnorm.analysis.inference import Inference
from armnorm.analysis.level import Level
from armnorm.analysis.types import Type
from armnorm.rewriting.context import Context
from armnorm.template.structure import lower_keys, module_body


def inference_of(level: Level, context: Context) -> Inference:
    def output_of(symbol: str, name: str) -> Type | None:
        if not (module := context.modules.get(("resources", symbol))):
            return None
        if module.declared:
            return module.declared.outputs.get(name)
        # A module that needed no conversion, or one that stays 2.0. Either way ARM checks an output's kind.
        body = module_body(level.resources[symbol], level.template)
        written = lower_keys(lower_keys(lower_keys(body).get("outputs")).get(name.lower()))
        return Type({key: written.get(key) for key in ("type", "nullable")}) if "$ref" not in written else None

    return Inference(level.template, level.types, output_of)
