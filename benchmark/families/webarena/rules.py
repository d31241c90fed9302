"""The rules that an answer or a page's text is held to. The two benchmarks read them a little differently."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import show
from benchmark.harness.sites import filled
from vmcontrol.errors import first_problem

OR = " |OR| "
TOLERANCE = 1e-8
# Of a page's rules, upstream applies only the first of these that is there.
PAGE_RULES = ("exact_match", "must_include", "must_exclude", "required_values", "fuzzy_match")
_COMPARISON = re.compile(r"\s*(<=|>=|==|<|>)\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*")


def _comparisons(text: str) -> str:
    if not all(map(_COMPARISON.fullmatch, text.split(OR))):
        raise ValueError(f"'{text}' is not a comparison such as '>= 5'")
    return text


class RuleOptions(BaseModel):
    """A misspelt rule is refused, as it would make a check that cannot fail."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    dialect: Literal["visualwebarena", "webarena"] = "visualwebarena"

    def published(self, holds_upstream: bool) -> float | None:
        """An imported task names its dialect. Any other has no published evaluator to compare with."""
        return float(holds_upstream) if "dialect" in self.model_fields_set else None


Kind = TypeVar("Kind", bound=BaseModel)


def read_options(kind: type[Kind], options: dict[str, Any], sites: Any = None) -> Kind:
    try:
        return kind.model_validate(filled(options, sites if isinstance(sites, dict) else {}))
    except ValidationError as error:
        raise EvaluatorError(f"The check's options are not valid: {first_problem(error)}.") from None


class TextRules(RuleOptions):
    exact_match: str | None = None
    must_include: list[str] = []
    must_exclude: list[str] = []
    one_of: list[str] = []
    required_values: list[Annotated[str, AfterValidator(_comparisons)]] = []
    fuzzy_match: list[str] = []
    question: str = Field("", description="What was asked, for the model that judges `fuzzy_match`.")

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        lists = (self.must_include, self.must_exclude, self.one_of, self.required_values, self.fuzzy_match)
        if self.exact_match is None and not any(lists):
            raise ValueError("it has no rule")
        return self

    def clean(self, text: str) -> str:
        text = text.strip() if self.dialect == "webarena" else text
        return (text[1:-1] if text[:1] in ("'", '"') and text[:1] == text[-1:] else text).lower()

    def findings(self, value: str | float, *, is_answer: bool) -> Iterator[Finding]:
        """One for each rule that needs no model."""
        found = show(" ".join(value.split()) if isinstance(value, str) else value)
        # An answer loses two pairs of quotes, as upstream cleans it twice.
        once = self.clean(str(value)) if is_answer else str(value)
        text = self.clean(once)

        def finding(rule: str, holds: bool, upstream: bool, expected: str) -> Finding:
            published = self.published(upstream or not self.is_read_upstream(rule, is_answer))
            subject = "Answer" if is_answer else "Text on the page"
            return Finding(float(holds), expected, found, subject, published_score=published)

        def has(wanted: str) -> bool:
            whole = not is_answer or _has_whole_numbers(text, self.clean(wanted))
            return whole and self._has(text, wanted, is_answer)

        if self.exact_match is not None:
            holds = text == self.clean(self.exact_match)
            yield finding("exact_match", holds, holds, show(self.exact_match))
        for item in self.must_include:
            choices = item.split(OR)
            # WebArena splits alternatives for a page, and forgets to for an answer.
            theirs = [item] if is_answer and self.dialect == "webarena" else choices
            upstream = any(self._has(text, choice, is_answer) for choice in theirs)
            yield finding("must_include", any(map(has, choices)), upstream, f"text with {_either(choices)}")
        for item in self.must_exclude:
            choices, upstream = item.split(OR), not self._has(text, item, is_answer)
            holds = not any(map(has, choices))
            yield finding("must_exclude", holds, upstream, f"text without {_either(choices)}")
        if self.one_of:
            present = [choice for choice in map(self.clean, self.one_of) if choice in once.lower()]
            holds = any(_has_whole_numbers(once.lower(), choice) for choice in present)
            yield finding("one_of", holds, bool(present), f"text with {_either(self.one_of)}")
        number = _whole_number(once) if isinstance(value, str) else value
        for item in self.required_values:
            holds, upstream = (
                number is not None and any(_compares(number, each, strictly) for each in item.split(OR))
                for strictly in (True, False)
            )
            yield finding("required_values", holds, upstream, f"a number {item.replace(OR, ' or ')}")

    def is_read_upstream(self, rule: str, is_answer: bool) -> bool:
        given = (name for name in PAGE_RULES if getattr(self, name) not in (None, []))
        return is_answer or rule == next(given, rule)

    def _has(self, text: str, wanted: str, is_answer: bool) -> bool:
        """Upstream's test. Where a word must stand alone, `5` is not found in `15`."""
        wanted = self.clean(wanted)
        if wanted not in text:
            return False
        if self.dialect == "webarena" and not (is_answer and len(self.must_include) == len(wanted) == 1):
            return True
        return len(_words(wanted)) != 1 or wanted in _words(text)


def _has_whole_numbers(text: str, wanted: str) -> bool:
    """`15` is not in `150` or `2.15`. It is in `0015` and `15.99`, as reference answers drop zeros and decimals."""
    before = r"(?<!\d)(?<!\d\.)0*" if wanted[:1].isdecimal() else ""
    after = r"(?!\d)" if re.search(r"(?<![\d.])\d+$", wanted) else ""
    return bool(re.search(before + re.escape(wanted) + after, text))


@lru_cache(maxsize=4)
def _words(text: str) -> list[str]:
    """NLTK's `word_tokenize`, less the list of English abbreviations that NLTK would have to download."""
    # Imported late: it takes a second.
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    words = NLTKWordTokenizer()
    return [word for sentence in PunktSentenceTokenizer().tokenize(text) for word in words.tokenize(sentence)]


def _whole_number(text: str) -> int | None:
    try:
        return int(text.replace(",", ""))
    except ValueError:
        return None


def _compares(number: float, comparison: str, strictly: bool) -> bool:
    """Upstream applies its tolerance the wrong way round to `<` and `>`, which then accept equality."""
    parts = _COMPARISON.fullmatch(comparison)
    assert parts
    low, high = float(parts[2]) - TOLERANCE, float(parts[2]) + TOLERANCE
    if strictly and parts[1] in ("<", ">"):
        return number < low if parts[1] == "<" else number > high
    return {"<": number <= high, ">": number >= low, "=": low <= number <= high}[parts[1][0]]


def _either(choices: list[str]) -> str:
    return " or ".join(map(show, choices))
