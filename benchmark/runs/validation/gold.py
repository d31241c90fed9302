"""Solving a task by putting its gold files where its checks look."""

from contextlib import suppress
from dataclasses import dataclass, field

from benchmark.core import blobs
from benchmark.episodes.lifecycle import sandbox_of
from benchmark.models import Episode
from benchmark.resources.downloads.cache import cached
from benchmark.resources.downloads.wanted import wanted_by
from benchmark.runs.validation.states import absolute
from benchmark.taskfile.files import named_paths
from benchmark.taskfile.spec import Evaluator, TaskError, TaskSpec


@dataclass
class Gold:
    # Blobs that take the place of start files, so that the application opens and saves them
    start_files: dict[str, str] = field(default_factory=dict)
    # Blobs for the paths that set-up does not copy a file to
    results: dict[str, str] = field(default_factory=dict)

    def plant(self, episode: Episode) -> None:
        for path, blob in self.results.items():
            sandbox_of(episode).write_file(path, blobs.read(blob))


def gold_for(spec: TaskSpec, files: dict[str, str]) -> Gold | None:
    """None unless files alone can satisfy the evaluator."""
    if not spec.evaluator:
        return None
    if downloaded := _from_downloads(spec, spec.evaluator):
        return downloaded
    calls = spec.evaluator.calls()
    answers = [
        (str(result.parameters.get("path")), blob)
        for _, result, expected, _ in calls
        if result and expected and (result.type, expected.type) == ("vm_file", "local_file")
        if (blob := files.get(str(expected.parameters.get("path"))))
    ]
    if not answers or (spec.evaluator.conj != "or" and len(answers) < len(calls)):
        return None
    copies = (step.parameters for step in spec.config if step.type == "copyfile_from_host_to_guest")
    sources = {copy.get("dest"): copy["src"] for copy in copies if "src" in copy}
    gold = Gold()
    for path, blob in answers:
        if path in sources:
            gold.start_files.setdefault(sources[path], blob)
        else:
            gold.results.setdefault(path, blob)
    return gold


def _from_downloads(spec: TaskSpec, evaluator: Evaluator) -> Gold | None:
    if not (wanted := wanted_by(spec)):
        return None
    starts = {absolute(each.path): each.url for each in wanted if not each.is_gold}
    stored, calls = cached(each.url for each in wanted), evaluator.calls()
    answers = []
    for _, result, expected, _ in calls:
        if result and expected and (result.type, expected.type) == ("vm_file", "cloud_file"):
            with suppress(LookupError, TaskError):
                paths, urls = (
                    [path for path, _ in named_paths(each.parameters)] for each in (result, expected)
                )
                answers.append([(path, stored[url].blob) for path, url in zip(paths, urls, strict=False)])
    if not answers or (evaluator.conj != "or" and len(answers) < len(calls)):
        return None
    gold = Gold()
    # Of several golds for one file, the first stands.
    for (path, blob), *others in answers:
        if absolute(path) in starts:
            # The others are what the application makes of it, such as a sheet printed as CSV.
            gold.start_files.setdefault(starts[absolute(path)], blob)
        else:
            gold.results = dict([(path, blob), *others]) | gold.results
    return gold
