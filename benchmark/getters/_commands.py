"""What a command or a script prints in the sandbox."""

from typing import Any

from benchmark.getters import GetterType
from benchmark.harness.context import Context
from vmcontrol.errors import SandboxError
from vmcontrol.sandbox import Completed


def run_command(context: Context, parameters: dict[str, Any]) -> Completed:
    completed = context.sandbox.run(
        context.expand(parameters["command"]), shell=bool(parameters.get("shell"))
    )
    if completed.returncode is None:
        raise SandboxError("The check's command did not finish in time.")
    return completed


vm_command_line = GetterType(
    lambda context, parameters: run_command(context, parameters).stdout,
    reads_sandbox=True,
    runs_in_guest=True,
)


vm_command_error = GetterType(
    lambda context, parameters: run_command(context, parameters).stderr,
    reads_sandbox=True,
    runs_in_guest=True,
)


def _vm_script_output(context: Context, parameters: dict[str, Any]) -> str:
    completed = context.run_script(parameters["src"], parameters.get("dest", "/home/user/eval.sh"))
    if completed.returncode is None:
        raise SandboxError("The check's script did not finish in time.")
    return completed.stdout


vm_script_output = GetterType(_vm_script_output, reads_sandbox=True, runs_in_guest=True)
