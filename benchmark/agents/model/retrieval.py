"""Finding the passages of a documentation folder that fit an instruction, by BM25."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.text import decode

SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst", ".html", ".htm")
MAX_BYTES = 256 * 2**20
PASSAGE_CHARACTERS = 2000
MAX_QUERY_WORDS = 200
# These scripts have no spaces, so each character is indexed as a word.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def documents(folder: Path) -> list[Path]:
    """Raises DeskcheckError if there are none, or too many."""
    if not folder.is_dir():
        raise DeskcheckError(f"There is no folder of documentation at {folder}.")
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and file.is_file()
    )
    if not files:
        raise DeskcheckError(f"{folder} holds no documentation: no file ends in {', '.join(SUFFIXES)}.")
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise DeskcheckError(f"{folder} holds more than {MAX_BYTES // 2**20} MiB of documentation.")
    return files


def retrieve(folder: Path, query: str, count: int) -> list[tuple[str, str]]:
    """The best passages first, each with the name of its file."""
    words = list(dict.fromkeys(re.findall(r"\w+", _spaced(query).lower())))[:MAX_QUERY_WORDS]
    if not words:
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE passage USING fts5(words, file UNINDEXED, text UNINDEXED, tokenize=porter)"
        )
        for file in documents(folder):
            name = str(file.relative_to(folder)).encode(errors="replace").decode()
            rows = ((_spaced(f"{name} {text}"), name, text) for text in _passages(_text(file)))
            index.executemany("INSERT INTO passage VALUES (?, ?, ?)", rows)
        wanted = " OR ".join(f'"{word}"' for word in words)
        best = "SELECT file, text FROM passage WHERE passage MATCH ? ORDER BY rank, rowid LIMIT ?"
        return index.execute(best, (wanted, count)).fetchall()


def _spaced(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", text)


def _text(file: Path) -> str:
    try:
        data = file.read_bytes()
    except OSError as error:
        raise DeskcheckError(f"Cannot read {file}: {error.strerror}.") from error
    text = decode(data, also=["cp1252"])
    if file.suffix.lower().startswith(".htm"):
        # Imported late, so that a server does not carry it.
        from bs4 import BeautifulSoup

        text = BeautifulSoup(text, "html.parser").get_text(" ")
    return "\n".join(line.rstrip() for line in text.replace("\0", "").splitlines())


def _passages(text: str) -> Iterator[str]:
    """Whole paragraphs where they fit."""
    passage = ""
    for paragraph in re.split(r"\n{2,}", text.strip()):
        for start in range(0, len(paragraph), PASSAGE_CHARACTERS):
            piece = paragraph[start : start + PASSAGE_CHARACTERS]
            if passage and len(passage) + len(piece) > PASSAGE_CHARACTERS:
                yield passage
                passage = ""
            passage = f"{passage}\n\n{piece}" if passage else piece
    if passage:
        yield passage
