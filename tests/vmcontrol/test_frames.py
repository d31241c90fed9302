import io
import zlib
from random import Random

from PIL import Image

from tests.vmcontrol.late import WAYS, set_off, start_late_program
from vmcontrol.frames import Frame, encode_png


def test_a_png_has_its_own_frames_pixels_whatever_was_encoded_before():
    random, pixels, size = Random(0), b"", (0, 0)
    for _ in range(200):
        if not pixels or random.random() < 0.2:
            size = random.choice([(1, 1), (7, 32), (14, 16), (40, 100), (100, 40), (300, 65)])
            pixels = (pixels + random.randbytes(size[0] * size[1] * 4))[: size[0] * size[1] * 4]
        changed = bytearray(pixels)
        changed[random.choice([0, -2, random.randrange(len(pixels))])] ^= 1
        frame = Frame(*size, pixels := changed)
        for png in (frame.png, encode_png(frame.image())):
            Image.open(io.BytesIO(png)).verify()
            assert Image.open(io.BytesIO(png)).tobytes() == frame.image().tobytes()
        zlib.decompress(frame.png[41:-16])
        assert Frame(1, 1, bytes(4)).png != frame.png == Frame(*size, pixels).png


def test_a_step_waits_for_a_program_that_answers_late(sandbox):
    start_late_program(sandbox)
    for way in WAYS:
        before = middle(sandbox)
        assert sandbox.settle_after(set_off(sandbox, way, 0.1), timeout=60)
        returned = middle(sandbox)
        sandbox.settle()
        assert before != returned == middle(sandbox), way


def middle(sandbox):
    screen = sandbox.screenshot().image()
    return screen.getpixel((screen.width // 2, screen.height // 2))
