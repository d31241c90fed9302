"""Carrying a plan out. What fails holds back only the tasks that need it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmark.catalog.needs import lacks
from benchmark.core.parallel import as_they_finish
from benchmark.family import Family, Supplies, families
from benchmark.models import Task
from benchmark.resources.downloads import filling
from benchmark.runs.preparation.plan import Plan
from vmcontrol.containers import archives, engine, images
from vmcontrol.errors import DeskcheckError
from vmcontrol.kits import KITS, system
from vmcontrol.kits.install import install_kit


class Done(NamedTuple):
    """One step of a plan: a `kit`, an `image`, a `download` or a `task`."""

    kind: str
    name: str
    # Blank if it went well
    problem: str


def carry_out(plan: Plan, supplies: Supplies, jobs: int) -> Iterator[Done]:
    """What is done already is not done again, so an interrupted preparation is simply repeated."""
    failed_kits, failed_images, failed_downloads = {}, {}, {}
    for kit in plan.kits:
        if problem := _install(kit.name, supplies.say):
            failed_kits[kit.name] = problem
        yield Done("kit", kit.name, problem)
    for image in plan.images:
        supplies.say(f"Getting the image {image}")
        if problem := _get_image(image, is_for_desktops=image in plan.engine_images):
            failed_images[image] = problem
        yield Done("image", image, problem)
    if supplies.files:
        obtain = filling.from_a_folder(plan.needed, supplies.files)
    else:
        obtain = filling.from_the_web(plan.needed, supplies.allowed_hosts)
    for url, problem in filling.fill(plan.urls, obtain):
        for wanted in plan.needed[url] if problem else ():
            failed_downloads[wanted.task] = f"{url} could not be fetched. {problem}"
        yield Done("download", url, problem)
    preparers = {
        family: family.preparer(supplies)
        for family in families()
        if any(task.current and family.prepares(task.current.document) for task in plan.tasks)
    }

    def finish(task: Task) -> str:
        try:
            _let_families_prepare(task, preparers)
        except DeskcheckError as error:
            return str(error)
        if not (missing := lacks(task.current, as_draft=True)):
            return ""
        kits = task.current.spec().host_kits() if task.current else []
        of_images = {
            why for name, why in failed_images.items() if any(f" {name} " in each for each in missing)
        }
        causes = [*map(failed_kits.get, kits), *sorted(of_images), failed_downloads.get(task.key)]
        # The remedy that these name has just been tried.
        needs = "; ".join(missing).replace(" (deskcheck prepare SUITE)", "")
        return " ".join(filter(None, [f"It needs {needs}.", *causes]))

    for task, problem in as_they_finish(finish, plan.tasks, jobs if preparers else 1):
        yield Done("task", task.key, problem)


def _let_families_prepare(task: Task, preparers: dict[Family, Callable[[Task], None]]) -> None:
    for family, prepare in preparers.items():
        if task.current and family.prepares(task.current.document):
            prepare(task)


def _get_image(name: str, *, is_for_desktops: bool) -> str:
    try:
        with engine.connected() as client:
            images.fetch(client, name)
        if is_for_desktops:
            archives.save(name)
    except DeskcheckError as error:
        return str(error)
    return ""


def _install(name: str, say: Callable[[str], object]) -> str:
    kit = KITS[name]
    try:
        install_kit(name, say)
        if kit.missing_packages() and system.can_install():
            say(f"Installing the system packages of {name}: {kit.summary}")
            system.install_packages(kit.packages)
    except DeskcheckError as error:
        return str(error)
    if missing := kit.missing_packages():
        return f"The kit '{name}' lacks system packages that root must install: {', '.join(missing)}."
    return ""
