from typing import Any

from django import forms
from pydantic import ValidationError

from benchmark.families.repair.recipes import Recipe
from vmcontrol.errors import first_problem


def _lines(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "spellcheck": "false", "class": "code"})


class RetryForm(forms.Form):
    """What may be changed before a candidate is tried again."""

    test_command = forms.CharField(
        label="Build and test with",
        required=False,
        widget=_lines(4),
        help_text='It gets the test files as "$@", and writes a report to the file $REPORT.',
    )
    packages = forms.CharField(
        label="More packages",
        required=False,
        widget=_lines(2),
        help_text="One on each line, such as scipy<1.14 or less@4.",
    )
    runtime = forms.RegexField(
        r"^(3\.\d+|\d\d)$",
        label="Version of Python or Node.js",
        required=False,
        error_messages={"invalid": "Give a version such as 3.11 for Python, or 20 for Node.js."},
    )
    as_of = forms.DateField(
        label="Use no package that is newer than", required=False, widget=forms.DateInput({"type": "date"})
    )
    timeout = forms.IntegerField(label="Seconds that the tests may take", min_value=1, max_value=1500)

    @staticmethod
    def initial_for(plan: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
        packages = plan.get("packages", {})
        return {
            "test_command": plan.get("test_command", ""),
            "packages": "\n".join(settings.get("recipe", {}).get("packages", [])),
            "runtime": packages.get("python") or packages.get("node", ""),
            "as_of": packages.get("as_of", ""),
            "timeout": int(plan.get("timeout", 300)),
        }

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        runtime = given.get("runtime") or ""
        recipe = {
            "python" if "." in runtime else "node": runtime,
            "as_of": given.get("as_of") and given["as_of"].isoformat(),
            "packages": list(filter(None, map(str.strip, given.get("packages", "").splitlines()))),
        }
        given["recipe"] = {key: value for key, value in recipe.items() if value}
        try:
            Recipe.model_validate({"repo": "any"} | given["recipe"])
        except ValidationError as error:
            raise forms.ValidationError(f"That cannot be installed: {first_problem(error)}.") from error
        return given

    def settings_after(self, settings: dict[str, Any]) -> dict[str, Any]:
        given = self.cleaned_data
        asked, recipe = settings.get("asked", {}) | {"timeout": given["timeout"]}, given["recipe"]
        if command := given["test_command"].replace("\r\n", "\n"):
            # The text has the build in it already.
            asked["test_command"], recipe["build"] = command, ""
        return settings | {"asked": asked, "recipe": recipe}
