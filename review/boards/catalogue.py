"""A suite's tasks, numbered from 0, with the labels that a board is sliced by."""

from typing import NamedTuple

import numpy as np

from benchmark.models import Suite

DIMENSIONS = {
    "app": "Application",
    "category": "Category",
    "difficulty": "Difficulty",
    "wording": "Instruction",
    "account": "Account",
}
# Spider2-V gives a task's category as one of its tags.
CATEGORY_TAGS = {
    "traditional_data_processing",
    "data_warehousing",
    "data_analysis_and_visualization",
    "data_orchestration",
    "it_service_management",
    "data_ingestion_and_integration",
    "data_transformation",
}


class _Task(NamedTuple):
    pk: int
    key: str
    family: str
    app: str
    tags: list[str]
    category: str | None
    difficulty: str | None


class Catalogue:
    def __init__(self, suite: Suite) -> None:
        named = ("current__document__category", "current__document__difficulty")
        rows = suite.tasks.order_by("pk").values_list("pk", "key", "family", "app", "tags", *named)
        tasks = [_Task._make(row) for row in rows]
        self.size = len(tasks)
        self.ids = np.array([task.pk for task in tasks], dtype=np.int64)
        self.keys = [task.key for task in tasks]
        # Twin wordings share a number, and are never counted as independent.
        self.family = np.unique([task.family for task in tasks], return_inverse=True)[1]
        self.verbose = np.array(["verbose" in task.tags for task in tasks], dtype=bool)
        self.labels = {
            "app": np.array([task.app for task in tasks], dtype=str),
            "category": np.array([task.category or _tagged_category(task.tags) for task in tasks], dtype=str),
            "difficulty": np.array([task.difficulty or "" for task in tasks], dtype=str),
            "account": np.array(["needed" if "account" in task.tags else "none" for task in tasks], str),
        }

    def numbers(self, task_ids: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.ids, task_ids)

    def values(self, dimension: str) -> list[str]:
        if dimension == "wording":
            return ["abstract", "verbose"]
        return sorted({str(label) for label in self.labels[dimension]} - {""})


def value_in_words(dimension: str, value: str) -> str:
    wordings = {"abstract": "the goal only", "verbose": "step by step"}
    return wordings.get(value, value) if dimension == "wording" else value


def _tagged_category(tags: list[str]) -> str:
    return next((tag.replace("_", " ") for tag in tags if tag in CATEGORY_TAGS), "")
