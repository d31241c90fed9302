"""At one width, the picture's green histogram correlates perfectly with the gold picture's."""

from typing import Any

import cv2
import numpy as np

from benchmark.checks import Finding
from benchmark.checks._findings import at, catching_wrong, show
from benchmark.checks._reading import name_of, read_gold, read_result
from benchmark.families.desktop.checks._pictures import parse_picture


@catching_wrong
def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted, found = read_gold(expected, _green), read_result(result, _green, "a picture")
    width = min(wanted.shape[1], found.shape[1])
    correlation = cv2.compareHist(_histogram(found, width), _histogram(wanted, width), cv2.HISTCMP_CORREL)
    return Finding(float(correlation == 1), "1", show(correlation), at(name_of(result), "colour correlation"))


def _green(data: bytes) -> np.ndarray:
    return np.asarray(parse_picture(data).convert("RGB").getchannel("G"))


def _histogram(green: np.ndarray, width: int) -> np.ndarray:
    scaled = cv2.resize(green, (width, max(1, green.shape[0] * width // green.shape[1])))
    counts = cv2.calcHist([scaled], [0], None, [256], [0, 256])
    return cv2.normalize(counts, counts, 0, 1, cv2.NORM_MINMAX)
