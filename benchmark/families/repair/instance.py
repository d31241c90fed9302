"""A repair instance: SWE-bench's fields, and how to build, test and render its repository."""

import json
import re
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from benchmark.families.repair import swebench

TESTBED = "/testbed"
SCREENS = {
    "desktop": {"name": "desktop", "width": 1280, "height": 720},
    "phone": {"name": "phone", "width": 390, "height": 844, "mobile": True},
}
_PATCH_FILE = re.compile(r"[^\n]+\.(diff|patch)")


def _named_screen(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if size := re.fullmatch(r"(\d+)x(\d+)", value):
        return {"name": value, "width": size[1], "height": size[2]}
    if value.lower() not in SCREENS:
        raise ValueError("a viewport is desktop, phone, WIDTHxHEIGHT, or an object with a name and a size")
    return SCREENS[value.lower()]


def _embedded_list(value: Any) -> Any:
    """SWE-bench's own files hold these lists as JSON inside a string."""
    return json.loads(value or "[]") if isinstance(value, str) else value


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, TypeError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


TestIds = Annotated[list[str], BeforeValidator(_embedded_list)]
Pattern = Annotated[str, BeforeValidator(_compiles)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ScreenSpec(_Strict):
    name: str = Field(pattern=r"^[\w-]{1,40}$")
    width: int = Field(ge=50, le=4096)
    height: int = Field(ge=50, le=4096)
    scale: float = Field(1, ge=0.25, le=4)
    mobile: bool = False
    full_page: bool = True


class Service(_Strict):
    command: str
    port: int = Field(ge=1024, le=65535, description="It is ready once this port answers.")


class SceneSpec(_Strict):
    command: str = Field("true", description="Runs in the repository, and writes to the folder $OUT.")
    page: str = Field(min_length=1, description="A file in $OUT, or a service's http://localhost:PORT/PATH.")
    files: list[str] = Field([], description="Task files, put in the folder $SCENE.")

    @property
    def is_served(self) -> bool:
        return self.page.startswith(("http://localhost:", "http://127.0.0.1:"))


PLAYGROUND = SceneSpec(
    command="""cd ~/playground; cp -r . "$OUT"
[ -f index.html ] || { (echo '<meta charset="utf-8"><plaintext>'; node example.js 2>&1) > "$OUT/index.html"; exit 0; }
esbuild example.js --bundle --outfile="$OUT/example.js" --log-level=warning --define:global=window \\
  --loader:.{xml,bpmn,txt,md}=text --loader:.{png,svg,woff,woff2,ttf,eot}=dataurl""",
    page="index.html",
)

PYTHON_PLAYGROUND = SceneSpec(
    command='python "$WATCHERS/deskcheck_watch.py" ~/playground/example.py', page="index.html"
)

# Components need their project's own compilers and aliases, which its test runner has.
COMPONENT_PLAYGROUND = SceneSpec(command="node ~/.repair/watchers/show_example.js", page="index.html")


class NamedScene(SceneSpec):
    name: str = Field(pattern=r"^[\w-]{1,40}$")
    hidden: bool = Field(False, description="Only the judge has it, like a hidden test.")


def view_name(scene: str, viewport: str) -> str:
    """A view is one scene at one viewport. The scene under the key `scene` has no name."""
    return f"{scene}:{viewport}" if scene else viewport


class VisualCheck(BaseModel):
    """Its other keys are the options of compare_visual."""

    model_config = ConfigDict(extra="allow")
    scene: str = Field("", description="Every scene, if absent.", exclude_if=lambda name: not name)
    viewport: str = Field("", description="Every viewport, if absent.")
    against: Literal["gold", "design"] = "gold"

    @property
    def view(self) -> str:
        return view_name(self.scene, self.viewport)


class DiffRules(_Strict):
    files: list[str] = Field([], description="Globs, each of which a changed file must match.")
    min_coverage: float = Field(1, ge=0, le=1, description="The share of `files` that is enough.")
    required: list[Pattern] = Field([], description="Each must occur in the added lines.")
    forbidden: list[Pattern] = []


class WrongPatch(_Strict):
    patch: str
    fails: Literal["tests", "visual", "both", "diff"]
    note: str = ""


class IssueAuthor(_Strict):
    kind: Literal["commit", "chat", "person", "model"]
    name: str = ""

    @property
    def in_words(self) -> str:
        return {
            "commit": "It is still the commit's message.",
            "chat": "A person wrote it to a coding assistant.",
            "person": f"A person wrote it{self.name and f': {self.name}'}.",
            "model": f"A model wrote it{self.name and f': {self.name}'}.",
        }[self.kind]


class Packages(_Strict):
    """A tree of npm's or of Python's packages, which `deskcheck prepare` or `deskcheck mine` installs."""

    node: int = Field(0, exclude_if=lambda major: not major)
    python: str = Field("", pattern=r"^(3\.\d+)?$", exclude_if=lambda version: not version)
    wanted: list[str] = Field(
        [], description="Requirements, in place of the source's own.", exclude_if=lambda each: not each
    )
    install: str
    browser: str = "chromium"
    as_of: str = Field(
        pattern=r"^\d{4}-\d\d-\d\d$", description="Without a lock file, no later package is used."
    )
    key: str = Field("", pattern=r"^[0-9a-f]*$", description="The name of the base commit's tree.")

    @property
    def kit(self) -> str:
        return f"python{self.python}" if self.python else f"node{self.node}"


class Project(BaseModel):
    """What the solver meets."""

    source: str = Field("", description="A folder or tar archive: the repository at base_commit.")
    container_image: str = Field("", description="In place of `source`: an image with it built in /testbed.")
    activate: str = Field("", description="Shell lines that run before each command.")
    install: str = ""
    install_files: list[str] | None = Field(None, description="The only files that `install` reads.")
    packages: Packages | None = None
    package_sources: dict[str, str] = Field(
        {}, description="For the repository's own unbuilt npm packages, the source file that tests import."
    )
    stylesheets: list[str] = Field([], description="Folders and files that style what the tests draw.")
    services: list[Service] = []
    test_command: str = Field("", description="Runs the tests, and writes their results to $REPORT.")
    scene: SceneSpec | None = None
    scenes: list[NamedScene] = Field([], max_length=32, description="More scenes, each with a name.")
    viewports: list[Annotated[ScreenSpec, BeforeValidator(_named_screen)]] = Field(
        [ScreenSpec.model_validate(SCREENS["desktop"])], min_length=1, max_length=8
    )
    timeout: float = Field(300, gt=0, le=1500, description="Seconds for the tests, and again for each scene.")

    @property
    def all_scenes(self) -> dict[str, SceneSpec]:
        return ({"": self.scene} if self.scene else {}) | {scene.name: scene for scene in self.scenes}

    @property
    def views(self) -> list[str]:
        return [view_name(scene, screen.name) for scene in self.all_scenes for screen in self.viewports]

    def for_solver(self) -> "Project":
        fields = {name: getattr(self, name) for name in Project.model_fields}
        return Project(**fields | {"scenes": [scene for scene in self.scenes if not scene.hidden]})

    def on_the_desktop(self) -> "Project":
        """Where all that is judged is hidden, the solver gets a scene in which to try the issue's example."""
        project = self.for_solver()
        if self.packages and not project.views:
            has_components = self.stylesheets and re.search(r"\b(jest|vitest) ", self.test_command)
            in_node = COMPONENT_PLAYGROUND if has_components else PLAYGROUND
            project.scene = PYTHON_PLAYGROUND if self.packages.python else in_node
        return project

    def parameters(self, kind: "type[Project]") -> dict[str, Any]:
        """For a setup step or a getter, which names the task's files in `sources`."""
        fields = self.model_dump(mode="json", include=set(kind.model_fields), exclude_defaults=True)
        sources = [*filter(None, [self.source]), *fields.get("test_files", {}).values()]
        return fields | {
            "sources": sources + [name for scene in self.all_scenes.values() for name in scene.files]
        }


class Harness(Project):
    """What a patch is tried in."""

    patch: str = ""
    test_patch: str = ""
    protected: list[str] = Field([], description="Globs of more files to restore before judging.")
    eval_script: str = Field(
        "", description="SWE-bench's. It runs the hidden tests, in place of test_command."
    )
    log_parser: str = Field("", description="SWE-bench's name for the way to read what that script prints.")
    eval_type: str = Field("pass_and_fail", description="With fail_only, that log names only the failures.")
    test_files: dict[str, str] = Field(
        {}, description="For paths in the repository, the hidden tests' binary files."
    )
    watched: list[str] = Field([], description="The tests whose drawings are hidden scenes.")
    test_arguments: list[str] = Field([], description="What the judge gives test_command: its files.")
    selected: list[str] = Field([], description="Only these pytest functions, or Karma suites, are run.")
    runs_only_watched: bool = False


class Instance(Harness):
    instance_id: str
    problem_statement: str
    repo: str = ""
    base_commit: str = ""
    FAIL_TO_PASS: TestIds = []
    PASS_TO_PASS: TestIds = []
    images: list[str] = []
    design_references: dict[str, str] = Field(
        {}, description="For a viewport's name, or SCENE:VIEWPORT, a picture."
    )
    visual_checks: list[VisualCheck] = []
    diff_checks: DiffRules | None = None
    wrong_patches: list[WrongPatch] = []
    draft: bool = False
    issue_author: IssueAuthor | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        names = [screen.name for screen in self.viewports]
        asked = {*self.design_references, *(check.viewport for check in self.visual_checks)} - {
            "",
            *self.views,
        }
        if len({scene.name for scene in self.scenes}) < len(self.scenes):
            raise ValueError("two scenes have the same name")
        if unknown := {check.scene for check in self.visual_checks} - {"", *self.all_scenes}:
            raise ValueError(f"there is no scene named '{min(unknown)}'")
        if len(set(names)) < len(names):
            raise ValueError("two viewports have the same name")
        if unknown := asked - set(names):
            raise ValueError(f"there is no viewport named '{min(unknown)}'")
        if bool(self.source) == bool(self.container_image):
            raise ValueError("an instance has a source or a container_image, and not both")
        if self.container_image and self.install:
            raise ValueError("a container_image brings its dependencies, so it takes no install")
        if self.eval_script:
            swebench.command_of(self.eval_script)
            if not (self.container_image or self.packages) or self.log_parser not in swebench.LOG_PARSERS:
                raise ValueError("an eval_script needs a container_image, and one of SWE-bench's log parsers")
            if swebench.is_javascript(self.log_parser):
                self.watched = self.FAIL_TO_PASS
                # No other test bears on the verdict.
                self.runs_only_watched = self.eval_type == "fail_only" and not self.PASS_TO_PASS
        elif self.has_tests and not self.test_command:
            raise ValueError("the listed tests need a test_command that writes their results to $REPORT")
        if self.visual_checks and not self.views:
            raise ValueError("visual_checks need a scene")
        for check in self.checks_by_view():
            if check.against == "design" and check.view not in self.design_references:
                raise ValueError(f"the viewport '{check.view}' needs a gold patch or a design reference")
            if check.against == "gold" and not self.patch:
                raise ValueError("a visual check against gold needs the gold patch")
        if not (self.has_tests or self.views or self.watched or self.diff_checks):
            raise ValueError("an instance needs tests, a scene or diff_checks to be judged by")
        return self

    @property
    def has_tests(self) -> bool:
        return bool(self.FAIL_TO_PASS or self.PASS_TO_PASS)

    @property
    def judged_by(self) -> str:
        parts = {"its tests": self.has_tests, "what it renders": self.views, "its diff": self.diff_checks}
        if self.watched and not self.views:
            if not self.eval_script:
                return "Judged by its hidden tests, and by the pictures that they draw."
            return "Judged by its tests, and by what they draw, if the fix changes that."
        ways = " and ".join(words for words, present in parts.items() if present)
        return f"Judged by {ways}." if self.views else f"It has no scene, so it is judged by {ways} alone."

    def checks_by_view(self) -> list[VisualCheck]:
        """A view that no check names has the default one, so that no picture goes unjudged."""
        found = []
        for scene, screen in product(self.all_scenes, self.viewports):
            view = {"scene": scene, "viewport": screen.name}
            own = [
                each
                for each in self.visual_checks
                if each.scene in ("", scene) and each.viewport in ("", screen.name)
            ]
            if not own and (self.patch or not self.visual_checks):
                own = [VisualCheck(against="gold" if self.patch else "design")]
            found += [check.model_copy(update=view) for check in own]
        return found


def is_instance(document: dict[str, Any]) -> bool:
    """An instance imported without its repository is not one yet: `deskcheck mine --upgrade` makes it so."""
    return "instance_id" in document and bool(document.get("source") or document.get("container_image"))


def instance_of(document: dict[str, Any]) -> Instance:
    return Instance.model_validate({key: value for key, value in document.items() if value is not None})


def names_file(patch: str) -> bool:
    """A patch may be given as the name of a file, which is read when the task is stored."""
    return bool(_PATCH_FILE.fullmatch(patch))
