"""One task at a time on the server, in the order of AndroidWorld's own runner."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from vmcontrol.bridges.androidworld.server import Refused, Server
from vmcontrol.errors import SandboxError


class Tasks:
    def __init__(self, server: Server, note: Path) -> None:
        """`note` names the task that is set up. It outlives an episode that is cut short."""
        self._server, self._note = server, note
        self._drawn: dict[str, Any] = {}

    def begin(self, task: str, seed: int) -> dict[str, Any]:
        self._tear_down()
        self._server.get("/suite/reinitialize", "status", n_task_combinations=1, seed=seed)
        if task not in self._server.get("/suite/task_list", "task_list", max_index=-1):
            raise SandboxError(f"AndroidWorld's server has no task named {task}.")
        self._note.write_text(task)
        self._server.post("/task/initialize", **_first_of(task))
        self._server.post("/reset", go_home=True)
        self._drawn = {"task": task, "seed": seed, "goal": self._goal(task)}
        self._drawn["template"] = self._server.get("/task/template", "template", **_first_of(task))
        return self._drawn

    def score(self, answer: str) -> dict[str, Any]:
        if not self._drawn:
            raise SandboxError("No task of AndroidWorld was set up.")
        task = self._drawn["task"]
        if self._goal(task) != self._drawn["goal"]:
            raise SandboxError("Something else has used AndroidWorld's server during the episode.")
        if answer:
            self._server.act("answer", text=answer)
        score = self._server.get("/task/score", "score", **_first_of(task))
        with suppress(SandboxError):
            self._tear_down()
        return self._drawn | {"score": score}

    def _goal(self, task: str) -> str:
        return str(self._server.get("/task/goal", "goal", **_first_of(task)))

    def _tear_down(self) -> None:
        if self._note.exists():
            # A task whose set-up failed half-way often cannot be torn down either.
            with suppress(Refused):
                self._server.post("/task/tear_down", **_first_of(self._note.read_text()))
            self._note.unlink()


def _first_of(task: str) -> dict[str, Any]:
    return {"task_type": task, "task_idx": 0}
