"""What the labelling page shows one person of one episode."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from benchmark.access import Can
from benchmark.catalog import references
from benchmark.core import blobs
from benchmark.models import Episode
from review import replay
from review.workbench import labels
from review.workbench.blindness import as_shown, blind_step, masking, names_of
from review.workbench.models import Blame, Campaign, Draft, Item, Label

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

FAULT_KEYS = {Blame.AGENT: "a", Blame.EVALUATOR: "e", Blame.TASK: "t", Blame.ENVIRONMENT: "m"}
KIND_KEYS = "1234567890"
ENDINGS = (
    {"fail": "Reported the task as impossible", "give_up": "Gave up"}
    | {ending: f"Reached its limit of {limit}" for ending, limit in Episode.LIMITS.items()}
    | {ending: words.capitalize() for ending, words in Episode.REFUSALS.items()}
)


@dataclass(frozen=True)
class Sitting:
    user: "User"
    episode: Episode
    campaign: Campaign | None = None
    item: Item | None = None
    blind: bool = False
    adjudicates: bool = False
    # A researcher is being shown what an annotator would see.
    preview: bool = False

    def steps(self, batch: int) -> list[dict[str, Any]]:
        return self._screened(replay.batch_json(self.episode, batch, partial(blobs.url, self.user)))

    def context(self, start: int) -> dict[str, Any]:
        """A blind page is given nothing that it must not show, not even the episode's id."""
        episode = self.episode
        mask = masking(names_of(episode.run) if self.blind else ())
        history, others = self._history(), self._others()
        content = self._content(history)
        kinds = [kind for kind in labels.taxonomy() if not kind.retired or kind.pk == content["kind_id"]]
        context = {
            "blind": self.blind,
            "adjudicates": self.adjudicates,
            "campaign": self.campaign,
            "preview": self.preview,
            "player": self._player(start),
            "episode": {"patch": mask(episode.patch), "recording": episode.recording},
            "instruction": episode.instruction or episode.task.instruction,
            "images": replay.task_images(episode),
            "answer": mask(episode.answer),
            "ending": ENDINGS.get(episode.ending),
            "faults": list(FAULT_KEYS.items()),
            "kinds": [(kind, KIND_KEYS[place : place + 1]) for place, kind in enumerate(kinds)],
            "history": history[::-1],
            "others": others,
            "label": {"content": content, "others": [note for label in others for note in label.notes]},
        }
        if self.campaign:
            for name in ("name", "guidelines"):
                written = getattr(self.campaign, name)
                context[name] = mask(written if self.preview else as_shown(self.campaign, self.user, written))
        if not self.blind:
            context["disputes"] = [] if self.preview else episode.disputes.filter(raised_by=self.user)
            context["episode"] = episode
            context["verdict"] = episode.verdicts.last()
            if self.user.can(Can.RESEARCH) and not self.preview:
                context["reference_frame"] = references.render_for(episode)
        return context

    def _player(self, start: int) -> dict[str, Any]:
        player = replay.player_json(self.episode, start, partial(blobs.url, self.user))
        if self.item:
            name = "workbench:adjudicate_steps" if self.adjudicates else "workbench:item_steps"
            player["url"] = reverse(name, args=[self.item.pk])
        return player | {"steps": self._screened(player["steps"])}

    def _screened(self, steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if not self.blind:
            return steps
        reasoning = bool(self.campaign and self.campaign.shows_reasoning)
        names = names_of(self.episode.run)
        return [blind_step(step, names, reasoning=reasoning) for step in steps]

    def _history(self) -> list[Label]:
        """An earlier label of their own may have been made with the verdict in sight."""
        own = self.episode.labels.filter(reviewer=self.user, adjudicates=self.adjudicates)
        is_hidden = self.preview or (self.blind and not self.adjudicates)
        return [] if is_hidden else list(own.select_related("kind", "reviewer"))

    def _others(self) -> list[Label]:
        if self.adjudicates and self.item:
            cast = Label.objects.filter(pk__in=self.item.assignments.values("label"))
            return list(cast.select_related("kind", "reviewer"))
        if self.blind or self.preview or not self.user.can(Can.RESEARCH):
            return []
        shown = labels.counted_labels(self.episode) + labels.later_edits(self.episode)
        return [each for each in shown if (each.reviewer, each.adjudicates) != (self.user, self.adjudicates)]

    def _content(self, history: list[Label]) -> dict[str, Any]:
        drafts = Draft.objects.filter(episode=self.episode, reviewer=self.user, adjudicates=self.adjudicates)
        if not self.preview and (draft := drafts.first()):
            return draft.content
        content = (
            labels.Content.model_validate(history[-1], from_attributes=True) if history else labels.Content()
        )
        return content.model_dump(mode="json")


def first_frames(user: "User", episode: Episode | None) -> list[str]:
    """The addresses of the pictures that its page will open with."""
    frames = episode.steps.values_list("before", flat=True)[:8] if episode else []
    return [blobs.url(user, frame) for frame in frames if frame]
