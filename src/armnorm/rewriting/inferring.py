"""What a transform can infer about values, with what its modules declare about their outputs."""

from collections.abc import Mapping

from armnorm.analysis.inference import Inference
from armnorm.analysis.level import Level
from armnorm.analysis.types import Type
from armnorm.rewriting.context import Context


def inference_of(level: Level, context: Context) -> Inference:
    def outputs_of(symbol: str) -> Mapping[str, Type]:
        module = context.modules.get(("resources", symbol))
        return module.declared.outputs if module and module.declared else {}

    return Inference(level.template, level.types, outputs_of)
