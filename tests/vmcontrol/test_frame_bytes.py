import random

import pytest
from isal import isal_zlib
from PIL import Image

from tests.support import ROOT
from vmcontrol.frames import encode_png


@pytest.mark.sweep
def test_the_same_pixels_give_the_same_bytes_wherever_the_compressor_lies_in_memory():
    screen = Image.open(ROOT / "docs/guides/replay.png").convert("RGB")
    bands = [screen.crop((0, top, screen.width, top + 32)) for top in range(0, screen.height - 32, 32)]
    first, held, chance = [encode_png(each) for each in bands], [None] * 2000, random.Random(0)
    for turn in range(60_000):
        held[chance.randrange(len(held))] = isal_zlib.compressobj(1), bytes(chance.randrange(600, 90_000))
        assert encode_png(bands[turn % len(bands)]) == first[turn % len(bands)]
