"""Decoding and parsing HTML, and Design2Code's clean-up of a candidate."""

import codecs
import re
import warnings
from collections import Counter

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from bs4.dammit import EncodingDetector
from chardet.registry import lookup_encoding
from cydifflib import SequenceMatcher
from rapidfuzz import process
from rapidfuzz.distance import Indel

from benchmark.visual.errors import RenderError
from vmcontrol.plumbing.text import decode

MAX_DEPTH = 1000
MAX_CLEANED_CHARACTERS = 2_000_000
USE_DOM = "Score it with the text taken from the DOM (--blocks dom)."

CHUNK, ALIKE, REPEATS, COPIES = 100, 0.8, 5, 50


class Markup:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        declared = lookup_encoding(EncodingDetector.find_declared_encoding(data, is_html=True) or "")
        text = decode(data, also=["cp1252", declared or "cp1252"])
        # A copy that changes the encoding must say so, and the mark outranks any tag.
        self._mark = b"" if text.encode() == data else codecs.BOM_UTF8
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")

    def encode(self, text: str) -> bytes:
        return self._mark + text.encode(errors="replace")

    def parse(self, text: str) -> BeautifulSoup:
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                soup = BeautifulSoup(text, "html.parser")
        except ParserRejectedMarkup:
            raise RenderError(f"{self.name} is too damaged to parse as HTML. {USE_DOM}") from None
        depths = {id(soup): 0}
        for tag in soup.find_all(True):
            depths[id(tag)] = depths[id(tag.parent)] + 1
        if max(depths.values()) > MAX_DEPTH:
            raise RenderError(f"{self.name} nests past the limit of {MAX_DEPTH:,} levels. {USE_DOM}")
        return soup

    def clean(self) -> list[str]:
        """Clean the text in place, and say what was lost."""
        notes = []
        kept = self.text[: self._repetition_start()]
        if len(kept) < len(self.text):
            lost = f"{len(self.text) - len(kept):,} of its {len(self.text):,} characters"
            notes.append(f"The published clean-up took the page for repetitive and cut {lost}. {USE_DOM}")
        if not re.search(r"<html[^>]*>", kept, re.IGNORECASE):
            kept = f"<html><body><p>{kept}</p></body></html>"
        soup = self.parse(kept)
        if removed := _remove_copies(soup):
            notes.append(f"The published clean-up removed {removed:,} repeated elements. {USE_DOM}")
        self.text = str(soup)
        return notes

    def _repetition_start(self) -> int:
        # Matching unclosed tags too keeps a long line of "<" from being scanned once for each.
        bare = re.sub(r"<[^>\n]*>?", lambda tag: "" if tag[0].endswith(">") else tag[0], self.text)
        if len(bare) > MAX_CLEANED_CHARACTERS:
            limit = f"{MAX_CLEANED_CHARACTERS:,} characters of text, style and script"
            raise RenderError(f"{self.name} is past the published clean-up's limit of {limit}. {USE_DOM}")
        firsts: list[str] = []
        starts: list[int] = []
        sizes: Counter[int] = Counter()
        cut = len(bare)
        for start in range(0, len(bare), CHUNK):
            chunk = bare[start : start + CHUNK]
            group = _earliest_alike(chunk, firsts)
            if group is None:
                # A group that opens beyond the cut can never move it.
                if start < cut:
                    firsts.append(chunk)
                    starts.append(start)
                continue
            sizes[group] += 1
            if sizes[group] == REPEATS - 1:
                cut = min(cut, self._source_offset(bare[: min(cut, starts[group]) + 1]))
        return cut if cut != len(bare) else len(self.text)

    def _source_offset(self, prefix: str) -> int:
        offset = -1
        for character in prefix:
            offset = self.text.index(character, offset + 1)
        return offset


def _earliest_alike(chunk: str, firsts: list[str]) -> int | None:
    # The Indel ratio is never below difflib's, and is a hundred times quicker.
    close = process.extract(
        chunk, firsts, scorer=Indel.normalized_similarity, score_cutoff=ALIKE - 0.001, limit=None
    )
    places = sorted(place for _, _, place in close)
    return next(
        (place for place in places if SequenceMatcher(None, chunk, firsts[place]).ratio() >= ALIKE), None
    )


def _remove_copies(soup: BeautifulSoup) -> int:
    def outline(tag: Tag) -> tuple[str, str]:
        return tag.name, str(sorted(tag.attrs.items()))

    tags = soup.find_all(True)
    outlines = Counter(map(outline, tags))
    seen: Counter[str] = Counter()
    removed = 0
    for tag in [tag for tag in tags if outlines[outline(tag)] > COPIES]:
        if tag.decomposed:
            continue
        seen[text := str(tag)] += 1
        if seen[text] > COPIES:
            tag.decompose()
            removed += 1
    return removed
