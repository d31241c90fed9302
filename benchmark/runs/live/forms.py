"""The form that starts a run. It names no address and no path: only what the server already offers."""

import re
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import MaxValueValidator

from benchmark.agents import AGENTS
from benchmark.agents.model.endpoints import endpoints
from benchmark.agents.model.options import ACTION_SPACES, COMPUTER_TOOLS, ModelOptions
from benchmark.core.glossary import VALIDATION_WORDS, choices
from benchmark.models import Suite, Task, Validation
from benchmark.runs.live.selection import select_tasks
from vmcontrol.backends import BACKENDS
from vmcontrol.cluster import hosts
from vmcontrol.errors import DeskcheckError
from vmcontrol.observations import OBSERVATIONS

MAX_SEEDS = 1000
MAX_SEED = 2**31
MAX_REPEATS = 100
AGENT_DESCRIPTIONS = {
    "model": "It asks a language model for each step.",
    "reference": "It is a script that plays each task's reference solution, so it should pass every task.",
    "slips": "It is a script that plays the reference solution, with one mistake in most episodes.",
    "noop": "It is a script that submits at once without doing anything, so it should fail every task.",
    "giveup": "It is a script that gives up at once, so it fails every task.",
}


def documentation_root() -> Path:
    return settings.HOME / "documentation"


def _choices(names: Any, blank: str = "") -> list[tuple[str, str]]:
    return [("", blank)] * bool(blank) + [(name, name) for name in names]


def _default(name: str) -> Any:
    return ModelOptions.model_fields[name].default


def _hinted(placeholder: str, widget: type[forms.Widget] = forms.TextInput) -> forms.Widget:
    return widget(attrs={"placeholder": placeholder, "autocomplete": "off"})


def _number(label: str, blank: str, **options: Any) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, widget=_hinted(blank, forms.NumberInput), **options)


class SizeField(forms.CharField):
    def clean(self, value: Any) -> tuple[int, int] | None:
        try:
            return parse_size(text) if (text := super().clean(value)) else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def prepare_value(self, value: Any) -> Any:
        return "x".join(map(str, value)) if isinstance(value, list) else value


def parse_size(text: str) -> tuple[int, int]:
    if not (size := re.fullmatch(r"\s*(\d{1,4})\s*[x×]\s*(\d{1,4})\s*", text.lower())):
        raise ValueError("Give a width and a height, such as 1280x720.")
    return int(size[1]), int(size[2])


class TasksForm(forms.Form):
    suite = forms.ModelChoiceField(Suite.objects.none(), to_field_name="name", empty_label=None)
    q = forms.CharField(
        label="Search", required=False, max_length=1000, widget=_hinted("In id, instruction or tags")
    )
    app = forms.CharField(label="Application", required=False, widget=_hinted("Any"))
    tag = forms.CharField(required=False, widget=_hinted("Any"))
    validity = forms.ChoiceField(
        label="Validation",
        required=False,
        choices=[("", "Any"), *choices(Validation.Status.values, VALIDATION_WORDS)],
    )
    keys = forms.CharField(label="Task ids", required=False, widget=_hinted("All"))
    seeds = forms.CharField(
        initial="0",
        max_length=5000,
        help_text="Each seed varies a task's details. Give a number, a list or a range such as 0-4.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Asked for now, so that it holds only the suites that this user may see
        self.fields["suite"].queryset = Suite.objects.all()  # type: ignore[attr-defined]

    def clean_seeds(self) -> list[int]:
        seeds: list[int] = []
        for part in re.sub(r"\s*[-–]\s*", "-", self.cleaned_data["seeds"]).replace(",", " ").split() or [""]:
            span = re.fullmatch(r"(\d{1,10})(?:-(\d{1,10}))?", part)
            if not span or not int(span[1]) <= int(span[2] or span[1]) <= MAX_SEED:
                raise forms.ValidationError(f"Give whole numbers or ranges, from 0 to {MAX_SEED}.")
            seeds += range(int(span[1]), int(span[2] or span[1]) + 1)[: MAX_SEEDS + 1]
        if len(seeds) > MAX_SEEDS:
            raise forms.ValidationError(f"Give at most {MAX_SEEDS} seeds.")
        return list(dict.fromkeys(seeds))

    def clean(self) -> None:
        given = self.cleaned_data
        self.tasks: list[Task] = []
        if not self.errors:
            filters = {name: given[name] for name in ("app", "tag", "validity")}
            keys = given["keys"].replace(",", " ").split()
            try:
                self.tasks = select_tasks(given["suite"], keys, search=given["q"], **filters)
            except DeskcheckError as error:
                self.add_error("keys", str(error))


class AgentForm(forms.Form):
    agent = forms.ChoiceField(choices=lambda: _choices(AGENTS.names()))
    name = forms.CharField(
        label="Name of the run", required=False, max_length=300, widget=_hinted("Named after the agent")
    )
    repeats = forms.IntegerField(label="Repeats of each task", initial=1, min_value=1, max_value=MAX_REPEATS)
    parallel = forms.IntegerField(label="Episodes in parallel", initial=1, min_value=1)
    wording = forms.ChoiceField(
        label="Instruction", choices=[("abstract", "The goal only"), ("verbose", "Step by step")]
    )
    backend = forms.ChoiceField(
        label="Sandbox backend", choices=lambda: _choices(BACKENDS.names()), initial="local"
    )
    max_steps = forms.IntegerField(
        label="Steps in each episode",
        required=False,
        min_value=1,
        max_value=100_000,
        widget=_hinted("Default", forms.NumberInput),
        help_text="The default is 30 for a model, and 500 for a scripted agent.",
    )
    max_seconds = _number("Seconds for each episode", "No limit", min_value=1)

    def clean_parallel(self) -> int:
        MaxValueValidator(max(hosts.total_places(), 1))(self.cleaned_data["parallel"])
        return self.cleaned_data["parallel"]


class ModelForm(forms.Form):
    endpoint = forms.ChoiceField(
        required=False, choices=lambda: _choices(endpoints()) or [("", "None is set")]
    )
    model = forms.CharField(max_length=200, widget=_hinted("As the endpoint names it"))
    temperature = _number("Temperature", "The model's default", min_value=0, max_value=2)
    max_tokens = forms.IntegerField(
        label="Most tokens in a reply", initial=_default("max_tokens"), min_value=1
    )
    observations = forms.MultipleChoiceField(
        required=False,
        choices=lambda: [(name, name.replace("_", " ")) for name in OBSERVATIONS.names()],
        initial=["screenshot"],
        widget=forms.CheckboxSelectMultiple,
    )
    action_space = forms.ChoiceField(choices=_choices(ACTION_SPACES))
    computer_tool = forms.ChoiceField(
        label="Computer tool",
        required=False,
        choices=[("", "Newest"), *((space, _choices(tools)) for space, tools in COMPUTER_TOOLS.items())],
    )
    screenshot_size = SizeField(required=False, widget=_hinted("Fitted to the model"))
    coordinate_space = SizeField(required=False, widget=_hinted("Same as the screenshot"))
    history = forms.IntegerField(
        label="Earlier steps that it is shown", initial=_default("history"), min_value=0, max_value=100
    )
    documentation = forms.ChoiceField(
        required=False,
        choices=lambda: _choices(sorted(each.name for each in documentation_root().glob("*/")), "None"),
    )
    feedback = forms.BooleanField(label="Tell it how each action went", required=False, initial=True)
    reflection = forms.BooleanField(label="Reflect after each step", required=False)
    allow_code = forms.BooleanField(label="Run its code in the sandbox", required=False)
    price_in = _number("$ per million tokens in", "Unknown", min_value=0)
    price_out = _number("$ per million tokens out", "Unknown", min_value=0)
    price_cache_read = _number("$ per million cache reads", "From the input price", min_value=0)
    price_cache_write = _number("$ per million cache writes", "From the input price", min_value=0)
    max_cost = _number("Dollars for each episode", "No limit", min_value=0)
    max_run_cost = _number("Dollars for the whole run", "No limit", min_value=0)

    def clean_documentation(self) -> str:
        name = self.cleaned_data["documentation"]
        return name and str(documentation_root() / name)
