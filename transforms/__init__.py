"""The chain. Each transform takes one template level and returns a new one, and can be called alone."""

from armnorm.rewriting.context import Transform
from armnorm.transforms.adapt_arguments import adapt_arguments
from armnorm.transforms.box_module_interface import box_module_interface
from armnorm.transforms.chain_serial_loops import chain_serial_loops
from armnorm.transforms.check_assertions import check_assertions
from armnorm.transforms.check_function_calls import check_function_calls
from armnorm.transforms.check_module_arguments import check_module_arguments
from armnorm.transforms.check_outputs import check_outputs
from armnorm.transforms.check_parameters import check_parameters
from armnorm.transforms.condition_null_outputs import condition_null_outputs
from armnorm.transforms.default_nullable_parameters import default_nullable_parameters
from armnorm.transforms.delay_list_calls import delay_list_calls
from armnorm.transforms.erase_types import erase_types
from armnorm.transforms.excuse_retyped_arguments import excuse_retyped_arguments
from armnorm.transforms.expand_references import expand_references
from armnorm.transforms.guard_disabled_resources import guard_disabled_resources
from armnorm.transforms.hoist_quoted_text import hoist_quoted_text
from armnorm.transforms.inline_functions import inline_functions
from armnorm.transforms.inline_resource_info import inline_resource_info
from armnorm.transforms.list_resources import list_resources
from armnorm.transforms.narrow_deployment_info import narrow_deployment_info
from armnorm.transforms.open_boxed_outputs import open_boxed_outputs
from armnorm.transforms.refuse_unsupported import refuse_unsupported
from armnorm.transforms.remove_existing_resources import remove_existing_resources
from armnorm.transforms.resolve_symbols import resolve_symbols
from armnorm.transforms.show_outputs_without_secrets import show_outputs_without_secrets
from armnorm.transforms.spell_out_loop_names import spell_out_loop_names
from armnorm.transforms.spell_out_targets import spell_out_targets
from armnorm.transforms.state_inner_scope import state_inner_scope

CHAIN: tuple[Transform, ...] = (
    refuse_unsupported,
    state_inner_scope,
    spell_out_loop_names,
    # These prove what they can from the types as written. A check may call a function.
    check_module_arguments,
    check_parameters,
    check_assertions,
    check_outputs,
    check_function_calls,
    # From here on, every expression can be read on its own.
    inline_functions,
    inline_resource_info,
    narrow_deployment_info,
    show_outputs_without_secrets,
    box_module_interface,
    condition_null_outputs,
    # These add reads, or change them, so they precede the steps that look at every read.
    spell_out_targets,
    expand_references,
    adapt_arguments,
    open_boxed_outputs,
    delay_list_calls,
    remove_existing_resources,
    # A guarded name must be in place before ids are built from it.
    guard_disabled_resources,
    chain_serial_loops,
    resolve_symbols,
    # The steps above ask about types, and only now is it known where parameters are read.
    erase_types,
    default_nullable_parameters,
    excuse_retyped_arguments,
    hoist_quoted_text,
    # Until the end, symbolic keys keep every reported path true to the user's file.
    list_resources,
)

__all__ = [
    "CHAIN",
    "adapt_arguments",
    "box_module_interface",
    "chain_serial_loops",
    "check_assertions",
    "check_function_calls",
    "check_module_arguments",
    "check_outputs",
    "check_parameters",
    "condition_null_outputs",
    "default_nullable_parameters",
    "delay_list_calls",
    "erase_types",
    "excuse_retyped_arguments",
    "expand_references",
    "guard_disabled_resources",
    "hoist_quoted_text",
    "inline_functions",
    "inline_resource_info",
    "list_resources",
    "narrow_deployment_info",
    "open_boxed_outputs",
    "refuse_unsupported",
    "remove_existing_resources",
    "resolve_symbols",
    "show_outputs_without_secrets",
    "spell_out_loop_names",
    "spell_out_targets",
    "state_inner_scope",
]
