"""What the core pages show of a repair instance."""

from typing import Any

from django import template

from benchmark.families.repair.instance import Instance, instance_of, is_instance
from benchmark.families.repair.mining.summary import summary_of
from benchmark.families.repair.models import Baseline, Mining
from benchmark.families.repair.records import Baselines
from benchmark.models import Suite, TaskVersion

register = template.Library()


@register.simple_tag
def repair_instance(version: TaskVersion | None) -> Instance | None:
    return instance_of(version.document) if version and is_instance(version.document) else None


@register.simple_tag
def loosened_rules(instance: Instance) -> list[str]:
    """What the instance asks in place of the same picture, with the views that it asks it of."""
    from benchmark.visual.rules import loosening

    views: dict[str, list[str]] = {}
    for check in instance.checks_by_view():
        if words := loosening(check.model_extra or {}):
            views.setdefault(words, []).append(check.view)
    return [
        words if names == instance.views else f"{words} ({', '.join(names)})"
        for words, names in views.items()
    ]


@register.simple_tag
def baseline_pictures(version: TaskVersion) -> list[dict[str, Any]]:
    """For each view, what the base and the gold patch rendered, once they have been tried."""
    kept = Baseline.objects.filter(key=Baseline.key_for(instance_of(version.document), version.files)).first()
    known = Baselines.model_validate(kept.trials) if kept else None
    if not (known and known.gold):
        return []
    before = known.before.renders
    return [
        {"viewport": name, "before": before.get(name), "gold": render}
        for name, render in known.gold.renders.items()
    ]


@register.simple_tag
def mined_summary(suite: Suite) -> dict[str, Any]:
    return summary_of(suite)


@register.simple_tag
def mining_of(version: TaskVersion) -> Mining | None:
    minings = Mining.objects.filter(suite=version.task.suite_id).order_by("-pk")
    return next(
        (each for each in minings if any(row.get("task") == version.task.key for row in each.candidates)),
        None,
    )
