"""Every `[kind, path, value]` rule holds in the YAML file."""

from collections.abc import Callable
from typing import Any

import yaml

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import NOTHING, all_hold, at, catching_wrong, show
from benchmark.checks._reading import MB, Unreadable, choose, name_of, read_result

MAX_BYTES = 2 * MB
MAX_NODES = 1_000_000
KINDS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "match": ("{}", lambda found, value: found == value),
    "in": ("one of {}", lambda found, value: found in value),
    "contain": ("contains {}", lambda found, value: value in found),
    "not_null": ("some value", lambda found, value: bool(found)),
}


@catching_wrong
def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    if not isinstance(expected, list) or not expected or not all(map(_is_rule, expected)):
        raise EvaluatorError("The check's rules must be a list of [kind, path, value].")
    rules = [(choose(KINDS, kind, "YAML rule"), path, value) for kind, path, value in expected]
    document = read_result(result, parse_yaml, "a YAML file")
    parts = []
    for (words, test), path, value in rules:
        found, stumbles = _follow(document, path)
        try:
            holds = found is not NOTHING and test(found, value)
        except TypeError:
            holds = False
        place = ".".join("=".join(map(str, step)) if isinstance(step, list) else str(step) for step in path)
        said = words.format(show(value)), show(found), at(name_of(result), place)
        parts.append(Finding(float(holds), *said, published_score=0.0 if stumbles else None))
    return all_hold(parts, name_of(result))


def _is_rule(rule: Any) -> bool:
    return isinstance(rule, list) and len(rule) == 3 and isinstance(rule[1], list)


def _follow(node: Any, path: list[Any]) -> tuple[Any, bool]:
    """The value, and whether Spider2-V fails on the way there, at an earlier list item that lacks the key."""
    stumbles = False
    try:
        for step in path:
            if isinstance(node, dict):
                node = node[step]
            elif not isinstance(node, list):
                return NOTHING, stumbles
            elif isinstance(step, list):
                key, value = step
                keyed = [isinstance(item, dict) and key in item for item in node]
                index = next(n for n, item in enumerate(node) if keyed[n] and item[key] == value)
                node, stumbles = node[index], stumbles or not all(keyed[:index])
            else:
                node = node[int(step)]
    except (LookupError, TypeError, ValueError, StopIteration):
        return NOTHING, stumbles
    return node, stumbles


def parse_yaml(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise Unreadable(f"larger than {MAX_BYTES // MB} MB")
    try:
        loader = yaml.SafeLoader(data)
        root = loader.get_single_node()
        if root is None:
            return None
        if _expanded_size(root, {}) > MAX_NODES:
            raise Unreadable(f"its aliases expand to more than {MAX_NODES:,} values")
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Unreadable(f"not YAML (line {line}: {error.problem})") from error
    except RecursionError as error:
        raise Unreadable("nested too deeply") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        # PyYAML lets the last three through for tagged scalars such as `!!bool maybe`.
        raise Unreadable(f"not YAML ({error})") from error


def _expanded_size(node: yaml.Node, known: dict[int, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in known:
        is_map = isinstance(node, yaml.MappingNode)
        children = [child for pair in node.value for child in pair] if is_map else node.value
        known[id(node)] = 1 + sum(_expanded_size(child, known) for child in children)
    return known[id(node)]
