"""What an episode's sandbox is made of, and the steps that bring it to the task's start."""

from benchmark.episodes.start_state import check_start
from benchmark.family import families
from benchmark.harness.context import Context
from benchmark.harness.ledger import change
from benchmark.models import Episode, TaskVersion
from benchmark.resources.connections.provision import provision_for
from benchmark.resources.connections.secrets import Secrets
from benchmark.setup_steps import run_step
from benchmark.taskfile.spec import SetupStep
from vmcontrol.backends import Blueprint, WantedSite
from vmcontrol.jail.routes import Routes
from vmcontrol.sandbox import Sandbox


def blueprint_for(episode: Episode) -> Blueprint:
    spec = episode.spec
    provision = provision_for(episode.task.suite_id, spec)
    only_reads = (
        any(each.only_reads(spec) for each in families()) if spec.read_only is None else spec.read_only
    )
    blank = [folder for family in families() for folder in family.blank_folders(spec)]
    files = episode.version.files if episode.version else {}
    shown = [folder for family in families() for folder in family.shown_folders(spec, files)]
    return Blueprint(
        spec.screen,
        kits=spec.required_kits(),
        hosts=provision.hosts,
        image=spec.container_image,
        blank=blank,
        shown=shown,
        engine_images=spec.engine_images,
        sites=[WantedSite(host, image, only_reads) for host, image in provision.copies.items()],
    )


def context_for(
    episode: Episode, version: TaskVersion, sandbox: Sandbox | None = None, *, judging: bool = False
) -> Context:
    provision = provision_for(episode.task.suite_id, version.spec(episode.seed))
    return Context(
        version.files,
        sandbox,
        judging=judging,
        answer=Secrets(provision.secrets).unseal(episode.answer),
        final_frame=episode.final_frame,
        episode=episode,
        sites=provision.sites,
        secrets=provision.secrets,
    )


def set_up(episode: Episode, sandbox: Sandbox, replaced_files: dict[str, str] | None = None) -> None:
    """Run the task's steps, and check what they left. Returns early if the episode is cut short meanwhile."""
    assert episode.version
    context = context_for(episode, episode.version, sandbox)
    context.files = context.files | (replaced_files or {})
    for step in episode.spec.config:
        if not change(episode, {"status": Episode.Status.STARTING}, progress=_progress(step)):
            return
        run_step(context, step)
    starting = Episode.objects.filter(pk=episode.pk, status=Episode.Status.STARTING)
    check_start(sandbox, episode.spec.start, starting.exists)
    Routes(sandbox.control.parent).watch_for_writes()


def _progress(step: SetupStep) -> str:
    if step.type == "open":
        return f"Opening {str(step.parameters.get('path')).rpartition('/')[2]}"[:300]
    if step.type == "open_repository":
        return "Opening the repository (the first time, its dependencies are installed)"
    if step.type in ("launch", "activate_window"):
        return "Starting the application"
    return "Copying the task's files" if "file" in step.type else "Preparing the task"
