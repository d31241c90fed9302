"""The user's own deployment of WebArena's sites: signing in, resetting, and asking the shop's API."""

import json
from typing import Any

import httpx

from benchmark.harness.browser import LOAD_SECONDS, Browser, PageUnreachable
from benchmark.harness.context import Context
from benchmark.resources.connections.provision import host_of
from benchmark.taskfile.spec import TaskError
from vmcontrol.errors import SandboxError
from vmcontrol.jail.routes import Routes
from vmcontrol.plumbing.waiting import poll

SIGN_IN_PAGES = {
    "CLASSIFIEDS": "/index.php?page=login",
    "GITLAB": "/users/sign_in",
    "REDDIT": "/login",
    "SHOPPING": "/customer/account/login/",
    "SHOPPING_ADMIN": "",
}
SHOP_API_LOGIN, RESET_TOKEN = "SHOPPING_API_LOGIN", "CLASSIFIEDS_RESET_TOKEN"
_PASSWORD_FIELD = (
    "[...document.querySelectorAll('input[type=password]')].find(field => field.checkVisibility())"
)
_SUBMIT = f"""(name, password) => {{
  const secret = {_PASSWORD_FIELD}, fields = [...secret.form.elements];
  const user = fields.slice(0, fields.indexOf(secret)).findLast(
    field => ["text", "email"].includes(field.type) && field.checkVisibility());
  for (const [field, value] of [[user, name], [secret, password]]) {{
    field.value = value;
    for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, {{bubbles: true}}));
  }}
  window.signingIn = true;
  const button = fields.find(field => field.type === "submit");
  setTimeout(() => button ? button.click() : secret.form.requestSubmit());
  return true;
}}"""
_OUTCOME = f"""window.signingIn || document.readyState !== "complete" ? null
  : {_PASSWORD_FIELD} ? "refused" : "accepted" """


def login_of(site: str) -> str:
    return f"{site}_LOGIN"


def sign_in(browser: Browser, site: str) -> None:
    """Through the site's own form, which leaves its cookies in the browser."""
    login = _login(browser.context, login_of(site))
    page = _address(browser.context, site) + SIGN_IN_PAGES.get(site, "/login")
    browser.visit(page)
    browser.sandbox.settle()
    if not browser.value(f"({_SUBMIT})(...{json.dumps(login)})"):
        raise SandboxError(f"The page {page} has no form to sign in with.")
    if poll(lambda: browser.value(_OUTCOME), LOAD_SECONDS, pause=0.1) != "accepted":
        raise SandboxError(f"The site {site} did not accept {login_of(site)} from the suite's settings.")


def reset_classifieds(context: Context) -> None:
    url = f"{_address(context, 'CLASSIFIEDS')}/index.php?page=reset"
    # A copy is fresh already.
    if not _copy_at(context, url):
        _request(context, "POST", url, RESET_TOKEN, data={"token": _secret(context, RESET_TOKEN)})


def ask_shop(context: Context, path: str, **query: str) -> Any:
    """From this host, so that the administrator's login never enters a sandbox."""
    shop, (name, password) = _address(context, "SHOPPING"), _login(context, SHOP_API_LOGIN)
    login = {"username": name, "password": password}
    try:
        token = _request(
            context, "POST", f"{shop}/rest/default/V1/integration/admin/token", SHOP_API_LOGIN, json=login
        )
        headers = {"Authorization": f"Bearer {token.json()}"}
        return _request(
            context, "GET", f"{shop}/rest/V1/{path}", SHOP_API_LOGIN, params=query, headers=headers
        ).json()
    except ValueError:
        raise PageUnreachable(f"The shop at {shop} did not answer in JSON.") from None


def _copy_at(context: Context, url: str) -> str | None:
    """The socket of the episode's own copy of that site, if it has one."""
    return Routes(context.live.control.parent).socket_of(host_of(url)) if context.live else None


def _request(context: Context, method: str, url: str, secret: str, **options: Any) -> httpx.Response:
    try:
        # Like the desktop's own traffic, only TLS goes through this machine's proxy.
        transport = httpx.HTTPTransport(uds=copy) if (copy := _copy_at(context, url)) else None
        with httpx.Client(
            transport=transport, timeout=LOAD_SECONDS, trust_env=url.startswith("https")
        ) as web:
            response = web.request(method, url, **options)
    except httpx.HTTPError as error:
        raise PageUnreachable(f"{url} did not answer ({type(error).__name__}).") from None
    if response.status_code != 200:
        hint = f" Check {secret} in the suite's settings." if response.status_code in (400, 401, 403) else ""
        raise PageUnreachable(f"{url} answered with status {response.status_code}.{hint}")
    return response


def _address(context: Context, site: str) -> str:
    if site not in context.sites:
        raise TaskError(f"The task must name {site} in its `sites`.")
    return context.sites[site]


def _secret(context: Context, name: str) -> str:
    if name not in context.secrets:
        raise TaskError(f"The task must name {name} in its `secrets`.")
    return context.secrets[name]


def _login(context: Context, secret: str) -> tuple[str, str]:
    name, colon, password = _secret(context, secret).strip("\r\n").partition(":")
    if not (name and colon):
        raise TaskError(f"The secret {secret} must be a name, a colon and a password.")
    return name.strip(), password
