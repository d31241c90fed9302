"""What the metrics see of an input."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, field, fields
from typing import NamedTuple

import numpy as np

from benchmark.visual.errors import RenderError

MAX_PIXELS = 40_000_000
MAX_SIDE = 30_000

Color = tuple[float, ...]


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @property
    def area(self) -> float:
        return self.w * self.h

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def window(self) -> tuple[slice, slice]:
        """The rows and columns of a picture that a box in pixels covers: at least one of each."""
        x, y = max(0, round(self.x)), max(0, round(self.y))
        return slice(y, max(y + 1, round(self.y + self.h))), slice(x, max(x + 1, round(self.x + self.w)))

    def scaled(self, across: float, down: float) -> "Box":
        return Box(self.x * across, self.y * down, self.w * across, self.h * down)

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(self.x + dx, self.y + dy, self.w, self.h)

    def union(self, other: "Box") -> "Box":
        x, y = min(self.x, other.x), min(self.y, other.y)
        right, bottom = max(self.x + self.w, other.x + other.w), max(self.y + self.h, other.y + other.h)
        return Box(x, y, right - x, bottom - y)

    def overlap(self, other: "Box") -> "Box":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.x + self.w, other.x + other.w), min(self.y + self.h, other.y + other.h)
        return Box(x, y, max(0, right - x), max(0, bottom - y))

    def share_in(self, other: "Box") -> float:
        return self.overlap(other).area / self.area if self.area else 0


@dataclass(frozen=True)
class Block:
    """A run of text. Its box is in fractions of the page, as the published metrics have it."""

    text: str
    box: Box
    color: Color
    # With its capitals, which `text` has lost, where they are known
    written: str = field(default="", compare=False)


@dataclass(frozen=True)
class Element:
    """Something painted that is not text. Its box is in pixels."""

    # box, image, shape, line or control
    kind: str
    # For people: a selector, or a kind of PDF object
    label: str
    box: Box
    color: Color
    opacity: float = 1
    # The share of its box that is painted over
    covered: float = 0


@dataclass(frozen=True)
class Viewport:
    width: int = 1280
    height: int = 720
    scale: float = 1
    # Honour the page's viewport tag and report a touch screen, as a phone does
    mobile: bool = False
    full_page: bool = True

    def __post_init__(self) -> None:
        if not (1 <= self.width <= MAX_SIDE and 1 <= self.height <= MAX_SIDE and 0.25 <= self.scale <= 4):
            raise ValueError(
                f"a viewport has sides from 1 to {MAX_SIDE:,} pixels, and a scale from 0.25 to 4"
            )


@dataclass(frozen=True, eq=False)
class Page:
    name: str
    # Rows, columns and RGB, 8 bits each
    image: np.ndarray = field(repr=False)
    blocks: list[Block] = field(default_factory=list, repr=False)
    elements: list[Element] = field(default_factory=list, repr=False)
    # format, blocks, elements, and the browser, fonts or engine that made them
    provenance: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The digest of each neighbouring file that the page asked for; empty if it got none
    loaded: dict[str, str] = field(default_factory=dict, repr=False)
    dom: str = field(default="", repr=False)
    # Each has `level` and `text`
    console: list[dict[str, str]] = field(default_factory=list, repr=False)

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    @property
    def is_blank(self) -> bool:
        return bool((self.image == self.image[0, 0]).all())

    def png(self) -> bytes:
        return encode_png(self.image)

    def to_bytes(self) -> bytes:
        """The whole page as one file, to keep as evidence and score later with no browser."""
        facts = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "image"}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo("page.png"), self.png())
            archive.writestr(zipfile.ZipInfo("page.json"), json.dumps(facts, default=asdict))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Page":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            facts, image = json.loads(archive.read("page.json")), decode_png(archive.read("page.png"))
        for name, kind in (("blocks", Block), ("elements", Element)):
            facts[name] = [
                kind(**{**each, "box": Box(*each["box"]), "color": tuple(each["color"])})
                for each in facts[name]
            ]
        return cls(image=image, **facts)


def encode_png(image: np.ndarray) -> bytes:
    # Imported late, so that a server carries it only once it has scored a page.
    import cv2

    order = cv2.COLOR_RGBA2BGRA if image.shape[2] == 4 else cv2.COLOR_RGB2BGR
    return cv2.imencode(".png", cv2.cvtColor(image, order))[1].tobytes()


def decode_png(data: bytes) -> np.ndarray:
    """For pictures that we made. Users' pictures go through `readers.screenshot`."""
    import cv2

    return cv2.cvtColor(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)


def check_size(name: str, width: float, height: float) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise RenderError(
            f"{name} is {width:.0f} × {height:.0f} pixels, past the size limit of "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} pixels a side."
        )
