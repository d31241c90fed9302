"""Opens the browser with a tab for each of `urls`, the first in front, after signing in to the sites in `sign_in`.

With `geolocation`, pages that ask are told that place.
"""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from benchmark.families.webarena.confinement import is_browser_only
from benchmark.families.webarena.deployment import sign_in
from benchmark.harness.browser import Browser
from benchmark.harness.context import Context
from benchmark.harness.tabs import addresses, replace_tabs
from benchmark.taskfile.spec import TaskError
from vmcontrol.errors import first_problem


class Place(BaseModel):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    accuracy: float = Field(0, ge=0)


def run(context: Context, parameters: dict[str, Any]) -> None:
    urls = addresses("open_pages", parameters, "urls")
    if context.episode and is_browser_only(context.episode):
        context.sandbox.call("confinement.start")
    browser = Browser(context)
    browser.start()
    if place := parameters.get("geolocation"):
        try:
            context.sandbox.call("location.pretend", **Place.model_validate(place).model_dump())
        except ValidationError as error:
            raise TaskError(f"The geolocation is not valid: {first_problem(error)}.") from None
    for site in parameters.get("sign_in", ()):
        sign_in(browser, site)
    replace_tabs(context, urls)
