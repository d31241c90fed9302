"""How a change is installed and tested: what its project's files say, then a recipe, then what was asked for."""

import shlex
import threading
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from benchmark.families.repair import packages, paths
from benchmark.families.repair.instance import Packages
from benchmark.families.repair.mining import node_projects, python_projects
from benchmark.families.repair.mining.changes import Change, Rejected
from benchmark.families.repair.recipes import Recipe, own_recipe, users_recipes
from vmcontrol.errors import DeskcheckError
from vmcontrol.kits.install import install_kit

_NOT_YET_PUBLISHED = ("ETARGET", "notarget", "ENOVERSIONS", "No solution found", "unsatisfiable")


def dates_for(day: date) -> list[date]:
    """Packages are as they were on the first of these that installs. Commits that share a date share an install."""
    quarter = day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1)
    return list(dict.fromkeys([quarter, day.replace(day=1), day + timedelta(1)]))


def _static_page(change: Change) -> str:
    """A site with no build is its own scene."""
    if {"package.json", "pyproject.toml"} & change.after.paths:
        return ""
    pages = (*(path for path in change.code if path.endswith(".html")), "index.html")
    return next((page for page in pages if page in change.before.paths), "")


class Planner:
    """`asked` holds fields of an instance, and `recipe` those of a `Recipe`."""

    def __init__(
        self, say: Callable[[str], object], asked: dict[str, Any], recipe: dict[str, Any] | None = None
    ) -> None:
        self._say, self._asked, self._recipe = say, asked, recipe or {}
        self._recipes = users_recipes()
        # An install that has failed is not tried again for the next change that shares it.
        self._failures: dict[str, DeskcheckError] = {}
        self._turns: dict[str, threading.Lock] = {}

    def plan(self, change: Change, as_of: date | None = None, *, exact: bool = False) -> dict[str, Any]:
        """The fields that make it run. It installs nothing."""
        asked, recipe = dict(self._asked), self._recipe_for(change)
        if "{tests}" in (command := asked.get("test_command", "")):
            changed = [path for path in change.tests if paths.is_test_code(path)]
            asked["test_command"] = command.replace("{tests}", shlex.join(changed)) if changed else ""
        if "scene" in asked:
            # The scene was written for this machine's Python and Node.js, and for the given install.
            return asked
        if change.document.get("issue_author") == {"kind": "chat"} and (page := _static_page(change)):
            return asked | {"scene": {"command": 'tar -c --exclude=.git . | tar -x -C "$OUT"', "page": page}}
        is_python = sum(path.endswith(".py") for path in change.code) * 2 > len(change.code)
        as_of = recipe.as_of or as_of or dates_for(change.day)[0]
        found = (
            python_projects.fields(change, as_of)
            if is_python
            else node_projects.fields(change, as_of, exact=exact)
        )
        stated = recipe.model_dump(include={"node", "python", "install", "browser"}, exclude_unset=True)
        found["packages"] |= stated | {"as_of": as_of.isoformat()}
        found["packages"]["wanted"] += recipe.packages
        derived = found.pop("build")
        build = derived if recipe.build is None else recipe.build
        command = asked.pop("test_command", "") or recipe.test_command or found["test_command"]
        found["test_command"] = f"(set -e\n{build}\n) || exit\n{command}" if build else command
        if "install" in asked:
            del found["packages"]
        return {key: value for key, value in found.items() if value} | asked

    def installed(self, change: Change, as_of: date | None = None, *, exact: bool = False) -> dict[str, Any]:
        """The plan, with its packages in place. Raises DeskcheckError if they do not install."""
        *earlier, last = [as_of] if as_of else dates_for(change.day)
        for day in earlier:
            try:
                return self._install(change, self.plan(change, day, exact=exact))
            except DeskcheckError as error:
                if not any(sign in str(error) for sign in _NOT_YET_PUBLISHED):
                    raise
        return self._install(change, self.plan(change, last, exact=exact))

    def _install(self, change: Change, plan: dict[str, Any]) -> dict[str, Any]:
        if "packages" not in plan:
            return plan
        chosen = Packages.model_validate(plan["packages"])
        wanted = packages.as_listed(chosen)
        key = chosen.key = packages.key_of(wanted, chosen)
        with self._turns.setdefault(key, threading.Lock()):
            if key in self._failures:
                raise self._failures[key]
            try:
                install_kit(chosen.kit, self._say)
                if not (packages.trees_home() / key).is_dir():
                    self._say(f"Installing the packages of {change.document['repo']} as of {chosen.as_of}")
                packages.installed(wanted, chosen)
            except DeskcheckError as error:
                self._failures[key] = error
                raise
        return plan | {"packages": chosen.model_dump(mode="json")}

    def _recipe_for(self, change: Change) -> Recipe:
        repo = str(change.document.get("repo") or change.after.clone.project)
        own = own_recipe(repo, change.day, self._recipes)
        try:
            return Recipe.model_validate({"repo": repo} | own | self._recipe)
        except ValueError as error:
            raise Rejected("runs", f"Its recipe is not valid: {error}") from error
