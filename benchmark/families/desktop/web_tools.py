"""Signing in to Airflow's and Superset's pages, which share one sign-in form."""

import json

from benchmark.harness.browser import Browser
from benchmark.harness.context import Context
from vmcontrol.errors import SandboxError
from vmcontrol.plumbing.waiting import poll

SECONDS = 180
# Filling the form in would have the browser offer to save the password, over the page.
_SUBMIT = """(name, password) => {
  const body = new URLSearchParams(new FormData(document.querySelector("input#username").form));
  body.set("username", name);
  body.set("password", password);
  fetch(location.href, {method: "POST", body}).then(reply => location.replace(reply.url));
  return true;
}"""


def show(context: Context, tool: str, url: str) -> str:
    """Returns the new tab that shows it."""
    if not context.sandbox.call("pages.await_browser", timeout=SECONDS):
        raise SandboxError(f"No browser is open to show {tool} in.")
    if context.sandbox.run(["curl", "-sfo/dev/null", f"{url.rstrip('/')}/health"]).returncode != 0:
        raise SandboxError(f"{tool} does not answer at {url}.")
    return Browser(context).visit(url) or ""


def sign_in(context: Context, tool: str, name: str, password: str, *, then_shown: str) -> None:
    browser = Browser(context)
    if not browser.value(f"({_SUBMIT})(...{json.dumps([name, password])})"):
        raise SandboxError(f"{tool} shows no form to sign in with.")
    signed_in = f"!location.pathname.includes('login') && {is_visible(then_shown)}"
    if not poll(lambda: browser.value(signed_in), SECONDS, pause=0.5):
        raise SandboxError(f"{tool} did not let {name} sign in.")


def is_visible(selector: str) -> str:
    """A script."""
    return f"[...document.querySelectorAll({json.dumps(selector)})].some(each => each.checkVisibility())"
