"""Real instances of SWE-bench Multimodal, for the tests that are told where they are."""

import os
from pathlib import Path

import pytest

from benchmark.models import Task
from deskcheck.commands import prepare
from tests.benchmark.families.repair.support import command_json
from tests.benchmark.imports.support import import_paths

CHECKOUT, CLONES = map(os.environ.get, ("MULTIMODAL_CHECKOUT", "MULTIMODAL_CLONES"))
needs_the_checkout = pytest.mark.skipif(
    not CHECKOUT, reason="MULTIMODAL_CHECKOUT names no checkout of SWE-bench/swe-bench-multimodal-tasks"
)


def prepared(key):
    import_paths([Path(CHECKOUT, "tasks", key)])
    (said,) = command_json(
        prepare, "swe-bench-multimodal", "-j", 1, *(["--clones", CLONES] if CLONES else [])
    )["tasks"]
    assert said["ready"], said["reason"]
    return Task.objects.get(key=key)
