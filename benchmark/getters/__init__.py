"""Getters produce the values that checks compare. Each is one `type` of a task file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from benchmark.family import plugins_of_families
from benchmark.harness.context import Context
from vmcontrol.plugins import Registry


@dataclass(frozen=True)
class GetterType:
    """`get` returns JSON, a `benchmark.checks.File`, a list of those, or None."""

    get: Callable[[Context, dict[str, Any]], Any]
    # Its value is saved as evidence, because it cannot be had again.
    reads_sandbox: bool = False
    # It runs a program where the solver has been, which the verdict then says.
    runs_in_guest: bool = False
    # Where it reads, from its parameters, if the check cannot tell from the value
    place: Callable[[dict[str, Any]], str] | None = None


GROUPED = {
    "_given": ("answer", "list", "rule"),
    "_files": ("cache_file", "cloud_file", "list_directory", "local_file", "screenshot", "vm_file"),
    "_commands": ("vm_command_error", "vm_command_line", "vm_script_output"),
}
GETTERS: Registry[GetterType] = Registry(
    "getter", package=__name__, attribute="getter", group="getters", also=plugins_of_families("getters")
)
