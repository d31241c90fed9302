"""How a project is installed and tested with no image. Its own files, or an instance's, give the defaults."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from django.conf import settings
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from benchmark.families.repair import swebench
from benchmark.families.repair.workspace import CHROME, REPO
from vmcontrol.errors import DeskcheckError, first_problem
from vmcontrol.kits.catalog import NODE_VERSIONS

# No package's own scripts run: most only download a browser, and a solver's patch may add packages.
INSTALL = "npm install --ignore-scripts --legacy-peer-deps --no-audit --no-fund"
MAX_BYTES = 1024 * 1024


def _nearest_node(major: int) -> int:
    return max((each for each in NODE_VERSIONS if each <= major), default=min(NODE_VERSIONS))


class Recipe(BaseModel):
    """It applies to the instances of `repo` whose base commit is from `since` to `until`."""

    model_config = ConfigDict(extra="forbid")

    repo: str
    since: date = date.min
    until: date = date.max
    node: Annotated[int, AfterValidator(_nearest_node)] = Field(0, description="The major version.")
    python: str = Field("", pattern=r"^3\.(7|8|9|1[0-4])$")
    install: str = INSTALL
    browser: Literal["chromium"] | str = Field(
        "chromium", description="Or the path of another, in the sandbox."
    )
    test: str = Field("", description="Prints what the instance's log_parser reads.")
    # These are for mined instances.
    packages: list[str] = Field([], description="More to install, such as `scipy<1.14` or `less@4`.")
    as_of: date | None = Field(None, description="No package is newer than this.")
    build: str | None = Field(None, description="Runs before the tests.")
    test_command: str = Field("", description='Runs the test files "$@", and writes a report to $REPORT.')


def node_of(day: date) -> int:
    """The long-term release of that year."""
    return _nearest_node(2 * (day.year - 2013))


def users_recipes() -> list[Recipe]:
    """Each file of the data folder's `recipes` holds one, or a list."""
    files = sorted((settings.HOME / "recipes").glob("*"))
    return [recipe for file in files if file.suffix in (".yaml", ".yml", ".json") for recipe in _read(file)]


def _read(file: Path) -> list[Recipe]:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise DeskcheckError(f"The recipe {file} is larger than {MAX_BYTES >> 20} MiB.")
        held = yaml.safe_load(file.read_bytes()) or []
        return [Recipe.model_validate(each) for each in (held if isinstance(held, list) else [held])]
    except ValidationError as error:
        raise DeskcheckError(f"The recipe {file} is not valid: {first_problem(error)}.") from error
    except (yaml.YAMLError, OSError, RecursionError) as error:
        raise DeskcheckError(f"The recipe {file} cannot be read: {' '.join(str(error).split())}") from error


def own_recipe(repo: str, committed: date, own: list[Recipe]) -> dict[str, Any]:
    """What the last of the user's `own` that applies states. It may leave out the repository's owner."""
    names = (repo.lower(), repo.lower().rpartition("/")[2])
    fitting = [each for each in own if each.repo.lower() in names and each.since <= committed <= each.until]
    return fitting[-1].model_dump(exclude_unset=True) if fitting else {}


def recipe_for(document: dict[str, Any], committed: date, own: list[Recipe]) -> Recipe:
    """What the user's recipe leaves out comes from the instance."""
    repo, node = document["repo"], int(document.get("node_version") or node_of(committed))
    derived = Recipe(repo=repo, node=node, test=_without_its_image(document["eval_script"]))
    return derived.model_copy(update=own_recipe(repo, committed, own))


def _without_its_image(script: str) -> str:
    before, tests = swebench.parts_of(script)
    text = "\n".join([*(line for line in before if line and "nvm.sh" not in line), *tests])
    text = re.sub(r"/usr/bin/google-chrome(-stable)?", CHROME, text.replace("/testbed", REPO))
    # The browser needs no screen, and the packages are npm's, whichever tool the project itself uses.
    text = re.sub(r"""xvfb-run(?: +-\S*(?:"[^"]*"|'[^']*')| +-\S+)* +""", "", text)
    return re.sub(r"\b(?:yarn|pnpm)(?: run)? +([\w:-]+)", r"npm run \1 --", text)
