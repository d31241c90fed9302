"""Making a run's plan, and what a researcher can do to it: cancel, resume and retry."""

from collections.abc import Sequence
from itertools import product
from math import inf
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from pydantic import Field

from benchmark.agents import AGENTS
from benchmark.agents.model.options import ModelOptions
from benchmark.catalog.needs import lacks
from benchmark.episodes import lifecycle
from benchmark.episodes.step_settings import StepSettings
from benchmark.models import Episode, Outcome, Run, Task
from benchmark.runs.live import forks, trials
from benchmark.runs.live.models import Plan, Trial
from benchmark.scores.counting import COUNTED
from vmcontrol import owners
from vmcontrol.errors import DeskcheckError

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

MAX_TRIALS = 100_000
STILL_STOPPED = "The run was stopped earlier, and its other episodes wait until it is resumed."
State = Trial.State


class RunSettings(StepSettings):
    backend: str = "local"
    wording: str = "abstract"
    max_seconds: float | None = Field(None, gt=0, allow_inf_nan=False)


def checked_settings(agent: str, given: dict[str, Any]) -> dict[str, Any]:
    """What the run stores. A model's defaults are written out, so that its run says how it was made."""
    AGENTS[agent]  # Refuses an unknown name.
    shared = RunSettings.of(given)
    stored = shared.model_dump(mode="json", include={"backend", "wording", *shared.model_fields_set})
    if agent == "model":
        stored |= ModelOptions.checked({"fit_pictures": True} | given)[0].model_dump(mode="json")
    return {name: value for name, value in stored.items() if value not in (None, "")}


def make_plan(
    tasks: Sequence[Task],
    agent: str,
    settings: dict[str, Any],
    *,
    seeds: Sequence[int] = (0,),
    repeats: int = 1,
    parallel: int = 1,
    name: str = "",
    user: "User | None" = None,
    owner: str = "",
    fork: tuple[Episode, int] | None = None,
    max_cost: float | None = None,
) -> Plan:
    """The tasks are of one suite. Raises DeskcheckError, storing nothing, if none of them can run."""
    settings, seeds = checked_settings(agent, settings), list(dict.fromkeys(seeds))
    _check_spending_limit(max_cost, settings)
    if not tasks:
        raise DeskcheckError("No task matches.")
    if len(tasks) * len(seeds) * repeats > MAX_TRIALS:
        raise DeskcheckError(f"A run has at most {MAX_TRIALS:,} episodes.")
    name = name or settings.get("model", agent)
    source, steps = fork or (None, None)
    if source and steps is not None:
        forks.check(source, steps)
        forks.require_steps_left(steps, settings)
        name = f"{name[:250]} (fork of episode {source.pk})"
    needs = {task: [] if source else lacks(task.current, backend=settings["backend"]) for task in tasks}
    if all(needs.values()):
        why = "; ".join(needs[tasks[0]])
        raise DeskcheckError(f"None of these tasks can run here. {tasks[0].key} needs {why}.")
    with transaction.atomic():
        run = Run.objects.create(
            suite=tasks[0].suite,
            kind=Run.Kind.AGENT,
            agent=agent,
            name=name,
            user=user,
            settings=settings,
            # A plugin runs in this process, and is briefed with the whole task.
            could_read_answers=not AGENTS.is_built_in(agent),
        )
        plan = Plan.objects.create(
            run=run, parallel=parallel, owner=owner, fork_of=source, fork_steps=steps, max_cost=max_cost
        )
        # Every task is tried once before any is tried twice, so that a run cut short still covers the suite.
        Trial.objects.bulk_create(
            Trial(plan=plan, task=task, seed=seed, repeat=repeat, **_skipped_for(needs[task]))
            for repeat, seed, task in product(range(repeats), seeds, tasks)
        )
    trials.dispatch(plan)
    return plan


def _check_spending_limit(dollars: float | None, settings: dict[str, Any]) -> None:
    if dollars is not None and not 0 < dollars < inf:
        raise DeskcheckError("A spending limit must be a number of US dollars above 0.")
    if dollars and "price_in" not in settings:
        raise DeskcheckError("A spending limit needs the model's prices for input and output tokens.")


def set_spending_limit(plan: Plan, dollars: float) -> None:
    _check_spending_limit(dollars, plan.run.settings)
    plan.max_cost = dollars
    plan.save(update_fields=["max_cost"])


def taken_over(plan: Plan) -> QuerySet[Episode]:
    return plan.run.episodes.filter(status=Episode.Status.RUNNING).exclude(controller=None)


def _skipped_for(needs: list[str]) -> dict[str, str]:
    return {"state": State.SKIPPED, "reason": f"It needs {'; '.join(needs)}."} if needs else {}


def cancel(plan: Plan, reason: str) -> None:
    """Episodes under way are discarded, and start afresh if the run is resumed."""
    trials.stop(plan, reason)
    with transaction.atomic():
        list(plan.trials.filter(state=State.RUNNING).select_for_update())
        unfinished = plan.trials.filter(state=State.RUNNING).exclude(episode__status=Episode.Status.FINISHED)
        episodes = list(Episode.objects.filter(pk__in=unfinished.values("episode")))
        trials.put_back(unfinished)
    for episode in episodes:
        lifecycle.abandon(episode, reason)


def resume(plan: Plan, owner: str = "") -> None:
    _take_up(plan, owner, the_rest=State.WAITING)
    trials.dispatch(plan)


def _take_up(plan: Plan, owner: str, the_rest: str) -> None:
    plan.refresh_from_db()
    if _has_live_owner(plan) and not plan.stopped:
        raise DeskcheckError(f"Run {plan.run_id} is still being run from the command line.")
    checked_settings(plan.run.agent, plan.run.settings)
    if reason := trials.overspent(plan):
        raise DeskcheckError(f"{reason} Raise the limit to go on.")
    trials.recover(plan)
    plan.trials.filter(state__in=(State.WAITING, State.HELD)).update(state=the_rest)
    Plan.objects.filter(pk=plan.pk).update(owner=owner, stopped="", errors_in_a_row=0)
    plan.refresh_from_db()


def errors(plan: Plan) -> QuerySet[Trial]:
    """The errors that count. No episode of a fork does, so there it is all of them."""
    episodes = plan.run.episodes.filter(COUNTED if plan.fork_steps is None else Q(), outcome=Outcome.ERROR)
    return plan.trials.filter(state=State.DONE, episode__in=episodes)


def assisted(plan: Plan) -> QuerySet[Trial]:
    """Those that a person took over, for which the agent therefore has no score."""
    return plan.trials.filter(state=State.DONE, episode__assisted=True, plan__fork_steps=None)


def retry(plan: Plan, chosen: QuerySet[Trial]) -> None:
    """Run these again. The rest of a run that was stopped stays stopped."""
    if plan.stopped or (plan.owner and not _has_live_owner(plan)):
        _take_up(plan, "", the_rest=State.HELD)
    with transaction.atomic():
        episodes = list(Episode.objects.filter(pk__in=chosen.values("episode")))
        trials.put_back(chosen, crashes=0)
        for episode in episodes:
            trials.set_aside(episode)
    trials.dispatch(plan)


def _has_live_owner(plan: Plan) -> bool:
    return bool(plan.owner) and owners.is_alive(plan.owner)


def progress(plan: Plan) -> dict[str, Any]:
    counts = plan.trials.aggregate(**{state: Count("pk", filter=Q(state=state)) for state in State.values})
    active = counts["waiting"] + counts["running"]
    left = active + counts["held"]
    orphaned = trials.ORPHANED if plan.owner and not _has_live_owner(plan) else ""
    return counts | {
        "left": left,
        "total": left + counts["done"],
        "stopped": left and (plan.stopped or orphaned or ("" if active else STILL_STOPPED)),
    }
