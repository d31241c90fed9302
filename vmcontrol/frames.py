"""A picture of the screen."""

import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from isal import isal_zlib
from PIL import Image

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
ZLIB_HEAD, LAST_BLOCK, ADLER_MODULUS = b"\x78\x01", b"\x03\x00", 65521
# Few enough to stay in the processor's cache. Whole copies take twice as long.
BAND_ROWS = 32


@dataclass(frozen=True)
class Band:
    """A few rows, compressed by themselves, so that a later frame with the same rows can use them again."""

    deflated: bytes
    checksum: int
    length: int


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    bgrx: bytes | bytearray

    def image(self) -> Image.Image:
        return _image(self.width, self.bgrx)

    @cached_property
    def png(self) -> bytes:
        """The same pixels give the same bytes, whatever was encoded before."""
        return _png((self.width, self.height), _encoder.bands_of(self))


class _Encoder:
    """Most of a screen is as it was, so only the bands that differ from the last frame's are compressed."""

    def __init__(self) -> None:
        self.last: tuple[int, bytes | bytearray, list[Band]] = (0, b"", [])

    def bands_of(self, frame: Frame) -> list[Band]:
        width, earlier, known = self.last
        if (width, len(earlier)) != (frame.width, len(frame.bgrx)):
            earlier = b""
        pixels, size, bands = memoryview(frame.bgrx), frame.width * 4 * BAND_ROWS, []
        for number, start in enumerate(range(0, len(pixels), size)):
            rows = pixels[start : start + size]
            is_same = earlier.startswith(rows, start)
            bands.append(known[number] if is_same else _band(_image(frame.width, rows)))
        # Replaced as one, since other threads encode too. The frame itself would keep its PNG alive.
        self.last = (frame.width, frame.bgrx, bands)
        return bands


_encoder = _Encoder()


def encode_png(image: Image.Image) -> bytes:
    """For RGB. Written here because Pillow's encoder takes five times as long, and every step needs one."""
    return _png(image.size, [_band(image)])


def _image(width: int, bgrx: Any) -> Image.Image:
    return Image.frombuffer("RGB", (width, len(bgrx) // (width * 4)), bgrx, "raw", "BGRX", 0, 1)


def _band(image: Image.Image) -> Band:
    # Each row opens with its filter type, 0 for none. The padding after one row serves for the next.
    rows = memoryview(image.tobytes("raw", "RGB", image.width * 3 + 1))[:-1]
    # At levels 1 and 2 the output now and then depends on where the compressor lies in memory. Frames are
    # compared by their bytes, so it must not.
    deflater = isal_zlib.compressobj(0, wbits=-15)
    deflated = deflater.compress(b"\0") + deflater.compress(rows) + deflater.flush(isal_zlib.Z_SYNC_FLUSH)
    return Band(deflated, isal_zlib.adler32(rows, isal_zlib.adler32(b"\0")), len(rows) + 1)


def _png(size: tuple[int, int], bands: list[Band]) -> bytes:
    header = struct.pack(">IIBBBBB", *size, 8, 2, 0, 0, 0)
    stream = b"".join([ZLIB_HEAD, *(band.deflated for band in bands), LAST_BLOCK, _checksum(bands)])
    chunks = ((b"IHDR", header), (b"IDAT", stream), (b"IEND", b""))
    return PNG_SIGNATURE + b"".join(_chunk(kind, data) for kind, data in chunks)


def _checksum(bands: list[Band]) -> bytes:
    """The Adler-32 of all rows, from that of each band."""
    low, high = 1, 0
    for band in bands:
        high = (high + (band.checksum >> 16) + band.length * (low - 1)) % ADLER_MODULUS
        low = (low + (band.checksum & 0xFFFF) - 1) % ADLER_MODULUS
    return struct.pack(">HH", high, low)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", isal_zlib.crc32(kind + data))
