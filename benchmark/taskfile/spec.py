"""The task file, a superset of OSWorld's. Keys that are not declared here are kept and ignored."""

import json
from collections.abc import Sequence
from hashlib import sha256
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.json_schema import GenerateJsonSchema

from benchmark.family import Lack, families
from benchmark.taskfile.parameters import Parameter, draw, fill
from vmcontrol.actions import Action
from vmcontrol.errors import DeskcheckError, first_problem

FORMAT_VERSION = 1
ScreenSide = Annotated[int, Field(ge=200, le=4096)]
Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
# The kit that opens each kind of file
OPENED_BY = {
    "calc": (".xlsx", ".xls", ".ods"),
    "writer": (".docx", ".doc", ".odt"),
    "impress": (".pptx", ".ppt", ".odp"),
}


class TaskError(DeskcheckError):
    pass


class SetupStep(BaseModel):
    type: str
    parameters: dict[str, Any] = {}


class Getter(BaseModel):
    model_config = ConfigDict(extra="allow")
    type: str

    @property
    def parameters(self) -> dict[str, Any]:
        return self.model_extra or {}


class CheckCall(NamedTuple):
    func: str
    result: Getter | None
    expected: Getter | None
    options: dict[str, Any]


class Evaluator(BaseModel):
    """Where `func` is a list, the other fields are parallel lists, with null as a filler."""

    model_config = ConfigDict(extra="allow")
    func: str | Annotated[list[str], Field(min_length=1)]
    result: Getter | list[Getter | None] | None = None
    expected: Getter | list[Getter | None] | None = None
    options: dict[str, Any] | list[dict[str, Any] | None] | None = None
    conj: Literal["and", "or", "mean"] = "and"
    postconfig: list[SetupStep] = []

    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        filled = {
            name: [item or None for item in value] for name, value in fields.items() if type(value) is list
        }
        return {name: value for name, value in (fields | filled).items() if value}

    @model_validator(mode="after")
    def _lists_are_parallel(self) -> Self:
        count = len(self.func) if isinstance(self.func, list) else 1
        for name in ("result", "expected", "options"):
            if isinstance(values := getattr(self, name), list) and len(values) != count:
                raise ValueError(f"{name} has {len(values)} entries, but func has {count}")
        return self

    def calls(self) -> list[CheckCall]:
        funcs = self.func if isinstance(self.func, list) else [self.func]
        columns: list[Any] = [
            column if isinstance(column, list) else [column] * len(funcs)
            for column in (self.result, self.expected, self.options)
        ]
        rows = zip(funcs, *columns, strict=True)
        return [CheckCall(func, result, expected, options or {}) for func, result, expected, options in rows]

    def getters(self) -> list[Getter]:
        return [getter for call in self.calls() for getter in (call.result, call.expected) if getter]


class ScriptStep(Action):
    """An action of a reference solution. Its `element` is the name of a control on the screen."""

    reasoning: str = ""

    def action(self) -> Action:
        return Action.model_validate(self.model_dump(exclude={"reasoning"}))


class StatedNeed(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Lack
    text: str = Field(description='Completes "This task needs ...".')


class StartState(BaseModel):
    model_config = ConfigDict(extra="forbid")

    paths: list[str] = Field([], description="Files and folders that must exist.")
    ports: list[Annotated[int, Field(ge=1, le=65535)]] = Field([], description="Ports that must be served.")
    windows: list[str] = Field([], description="Parts of the titles or classes of windows that must be open.")
    elements: list[str] = Field([], description="CSS selectors that the browser's front tab must match.")


class TaskSpec(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: Text = Field(min_length=1, max_length=300)
    instruction: str = Field(description="What to achieve.")
    verbose_instruction: str = Field("", description="The same task, step by step.")
    config: list[SetupStep] = Field([], description="Steps that set up the desktop.")
    start: StartState = Field(StartState(), description="What must hold once set-up has ended.")
    evaluator: Evaluator | None = Field(None, description="Its checks. With none, episodes are unscored.")
    related_apps: list[str] = []
    tags: list[str] = []
    counterpart: str | None = Field(None, description="The id of the same task in its other wording.")
    category: str = ""
    difficulty: str = ""
    images: list[str] = Field([], description="Pictures shown with the instruction.")
    kits: list[str] = Field([], description="Kits needed besides `base`.")
    needs: list[str | StatedNeed] = Field([], description="Anything else that it needs to run, in words.")
    sites: list[str] = Field([], description="Sites whose addresses the suite's settings give.")
    secrets: list[str] = Field([], description="Secrets that the suite's settings give; see `{SECRET:NAME}`.")
    hosts: list[str] = Field([], description="Hosts that it may reach, once the suite's settings allow them.")
    backend: str = Field("", description="The backend that it needs, if not the run's own.")
    container_image: str = Field("", description="Its own image, for the `docker` backend.")
    engine_images: list[str] = Field(
        [], description="Images that the desktop's own container engine starts with."
    )
    read_only: bool | None = Field(None, description="It changes no site, so it may share a site's copy.")
    screen: tuple[ScreenSide, ScreenSide] = (1920, 1080)
    touch: bool = Field(False, description="The screen is a phone's: people tap, swipe, go back and home.")
    parameters: dict[str, Parameter] = Field({}, description="Drawn by the seed; they fill `{{name}}`.")
    reference: list[ScriptStep] = Field([], description="A solution in GUI actions.")
    reference_seed: int | None = Field(None, description="Set if the solution fits this seed alone.")
    reference_render: str = Field("", description="A picture of the solved task, used until one is recorded.")

    @model_validator(mode="after")
    def _an_image_implies_docker(self) -> Self:
        if self.container_image and not self.backend:
            self.backend = "docker"
        return self

    @property
    def is_infeasible(self) -> bool:
        return bool(self.evaluator and self.evaluator.func == "infeasible")

    @property
    def is_touch(self) -> bool:
        return self.touch or self.backend == "android"

    @property
    def asks_for_answer(self) -> bool:
        return any(getter.type == "answer" for getter in self.getters())

    def getters(self) -> list[Getter]:
        return self.evaluator.getters() if self.evaluator else []

    def postconfig(self) -> list[SetupStep]:
        return self.evaluator.postconfig if self.evaluator else []

    def required_kits(self) -> list[str]:
        opened = [str(step.parameters.get("path")).lower() for step in self.config if step.type == "open"]
        implied = (
            kit for kit, endings in OPENED_BY.items() if any(path.endswith(endings) for path in opened)
        )
        return sorted({"base", *self.kits, *["docker"] * bool(self.engine_images), *implied})

    def host_kits(self) -> list[str]:
        """Those that its host must have. A task's own image gets its kits on first use."""
        return [] if self.container_image else self.required_kits()

    def environment_files(self) -> set[str]:
        return {*self.images, *_sources(self.config)}

    def evaluator_files(self) -> set[str]:
        gold = [getter.parameters.get("path") for getter in self.getters() if getter.type == "local_file"]
        return {
            *_sources([*self.postconfig(), *self.getters()]),
            *(path for path in gold if type(path) is str),
        }


def _sources(users: Sequence[SetupStep | Getter]) -> list[str]:
    """A step or a getter names one of the task's files in `src`, or several in `sources`."""
    named = [user.parameters.get("src") for user in users]
    named += [
        name for user in users if type(names := user.parameters.get("sources")) is list for name in names
    ]
    return [name for name in named if isinstance(name, str)]


def published_schema() -> dict[str, Any]:
    identity = {
        "$schema": GenerateJsonSchema.schema_dialect,
        # A name and not an address, as every server publishes it at its own.
        "$id": f"urn:deskcheck:task:{FORMAT_VERSION}",
        "title": f"Deskcheck task, format version {FORMAT_VERSION}",
    }
    return TaskSpec.model_json_schema() | identity


def completed(document: dict[str, Any]) -> dict[str, Any]:
    """With what another benchmark's task leaves to be derived."""
    for family in families():
        document = family.completed(document)
    return document


def resolve_spec(document: dict[str, Any], seed: int = 0) -> TaskSpec:
    """The task that this seed gives. Raises TaskError if the document does not fit the schema."""
    try:
        document = completed(document)
        if declared := document.get("parameters"):
            parameters, values = draw(declared, seed)
            document = fill(document | {"parameters": None}, values) | {"parameters": parameters}
        return TaskSpec.model_validate({key: value for key, value in document.items() if value is not None})
    except ValidationError as error:
        raise TaskError(f"The task is not valid: {first_problem(error)}.") from error
    except ValueError as error:
        raise TaskError(f"The task is not valid: {error}.") from error


def digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
