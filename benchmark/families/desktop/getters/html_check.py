"""Whether the page at the address that a script prints shows an element for each of `css_paths`."""

from typing import Any

from benchmark.families.desktop.web_tools import is_visible
from benchmark.getters import GetterType
from benchmark.getters._commands import vm_script_output
from benchmark.harness.browser import Browser, PageUnreachable
from benchmark.harness.context import Context


def get(context: Context, parameters: dict[str, Any]) -> str:
    address, browser = vm_script_output.get(context, parameters).strip(), Browser(context)
    browser.start()
    # The address comes from the solver's work, and so does the server's state.
    try:
        browser.visit(address)
    except PageUnreachable:
        return "Checking elements failed"
    are_shown = all(browser.value(is_visible(selector)) for selector in parameters.get("css_paths", ()))
    # Checks look for these very words.
    return f"Checking elements {'succeed' if are_shown else 'failed'}"


getter = GetterType(get, reads_sandbox=True, runs_in_guest=True)
