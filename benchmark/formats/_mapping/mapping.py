"""Which of a file's fields hold what. Saved, it is the JSON that `deskcheck import --mapping` takes."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from benchmark.formats._mapping.fields import FILE_NAME, FOLDER_NAME, KEY, values_at
from vmcontrol.errors import DeskcheckError, first_problem
from vmcontrol.plumbing.text import decode

SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


def _role(title: str, description: str, *usual_names: str, default: Any = "") -> Any:
    return Field(default, title=title, description=description, examples=list(usual_names), max_length=500)


class Mapping(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    task: str = _role(
        "Task",
        "The task's id.",
        *("task_id", "instance_id", "task_name", "example_id", "question_id", "sample_id", "task", "id", KEY),
        default=...,
    )
    score: str = _role(
        "Score",
        "A number, true or false, or a word such as passed. The last one in an episode counts.",
        *(
            "score",
            "success",
            "resolved",
            "is_resolved",
            "passed",
            "correct",
            "is_successful",
            "reward",
            "result",
        ),
    )
    action: str = _role("Action", "What the agent did in each step.", "action", "actions", "command", "code")
    step: str = _role(
        "Step number",
        "The number that puts the steps in order.",
        "step",
        "step_num",
        "step_id",
        "step_idx",
        "step_number",
    )
    picture: str = _role(
        "Picture",
        "The path of each step's screenshot, or the picture in base64.",
        *(
            "screenshot",
            "screenshots",
            "screenshot_file",
            "screenshot_path",
            "image",
            "image_path",
            "picture",
        ),
    )
    reasoning: str = _role(
        "Reasoning", "What the agent thought.", "reasoning", "thought", "thoughts", "thinking"
    )
    output: str = _role("Output", "What came back from the action.", "observation", "output", "feedback")
    instruction: str = _role(
        "Instruction", "What was asked.", "instruction", "intent", "goal", "question", "prompt"
    )
    answer: str = _role("Answer", "The agent's final answer.", "final_answer", "model_answer", "prediction")
    run: str = _role(
        "Run", "The model's or agent's name. Each becomes a run.", "model", "model_name", "agent", "run"
    )
    attempt: str = _role(
        "Attempt",
        "Which try this is, if a task was tried several times.",
        "attempt",
        "trial",
        "epoch",
        "episode_id",
    )

    picture_is: Literal["before", "after"] = "before"
    # Only this score passes.
    full_score: float = Field(1, gt=0)

    @property
    def fields(self) -> dict[str, str]:
        return {role: field for role in ROLES if (field := getattr(self, role))}


ROLES = [name for name, field in Mapping.model_fields.items() if field.examples]


def checked(given: Any) -> Mapping:
    try:
        mapping = (
            Mapping.model_validate_json(given) if isinstance(given, bytes) else Mapping.model_validate(given)
        )
    except ValidationError as error:
        raise DeskcheckError(f"The mapping is not valid: {first_problem(error)}.") from None
    if not (mapping.task and (mapping.score or mapping.action)):
        raise DeskcheckError("A mapping needs the task's field, and the field of the score or of the action.")
    return mapping


def read_mapping(path: Path) -> Mapping:
    return checked(decode(path.read_bytes()).encode())


def guessed(fields: list[str], records: list[dict[str, Any]]) -> dict[str, str]:
    """By the fields' usual names, as a start for a person to correct."""
    names = {
        field: re.sub(r"[\s-]+", "_", field.rpartition(".")[2].removesuffix("[]").lower()) for field in fields
    }
    outermost_first = sorted(fields, key=lambda field: field.count("[]"))
    guess = {}
    for role in ROLES:
        usual = Mapping.model_fields[role].examples or []
        if found := next((field for name in usual for field in outermost_first if names[field] == name), ""):
            guess[role] = found
    tasks = {str(value) for record in records for _, value in values_at(record, guess.get("task", "(none)"))}
    return {"task": FOLDER_NAME} | ({"run": FILE_NAME} if len(tasks) > 1 else {}) | guess
