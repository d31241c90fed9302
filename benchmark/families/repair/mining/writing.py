"""Having the configured model write a draft's issue."""

from benchmark.agents import AgentError
from benchmark.agents.model.conversation import ModelRequest, Prompt, PromptPicture, Reply
from benchmark.agents.model.endpoints import find_endpoint
from benchmark.agents.model.options import ModelOptions
from benchmark.agents.model.provider import Provider
from benchmark.core import blobs
from benchmark.families.repair.mining import giveaways
from benchmark.families.repair.mining.drafts import Draft
from vmcontrol.errors import DeskcheckError

TRIES = 3
MAX_DIFF = 20_000
INSTRUCTION = """\
Write the bug report that a user of this library would have filed. Someone else must fix the bug from it alone.
You are shown the fix, its tests, and pictures from before and after it. The reader sees only the first picture.
Say what the user did, saw and expected, exactly enough that a right fix draws the second picture.
Name any public option that the tests rely on. Do not say what causes the bug, or name a file, a test or a commit.
Copy no line of the fix or of the tests: where an example helps, make up your own. Answer with the report alone."""


def write_issue(draft: Draft, endpoint: str, model: str) -> None:
    """Raises DeskcheckError if the model cannot be reached, or gives something away every time."""
    provider = Provider(find_endpoint(endpoint), ModelOptions.of({"model": model}))
    instance = draft.instance
    pictures = tuple(
        PromptPicture(blobs.read(view[side])) for view in draft.views[:1] for side in ("before", "after")
    )
    facts = f"Project: {instance.repo}\n\nThe fix:\n{instance.patch[:MAX_DIFF]}"
    facts += f"\n\nIts tests:\n{instance.test_patch[:MAX_DIFF]}"
    messages: list[Prompt | Reply] = [Prompt(facts, attached=pictures)]
    for _ in range(TRIES):
        try:
            reply = provider.ask(ModelRequest(INSTRUCTION, messages), lambda said: None)
        except AgentError as error:
            raise DeskcheckError(f"The model did not answer: {error}") from error
        objection = (
            giveaways.in_text(reply.text, draft.document) if reply.text.strip() else "The text is empty."
        )
        if not objection:
            draft.write(reply.text, "model", model)
            draft.save(f"Issue written by {model}"[:200])
            return
        messages = [*messages, reply, Prompt(f"{objection}\nWrite the report again.")]
    raise DeskcheckError(f"The model's text was refused {TRIES} times. {objection}")
