"""A D-Bus client that sends many calls before it reads a reply.

An accessibility tree takes thousands of calls, and the usual libraries wait for each in turn.
"""

import os
import select
import socket
import struct
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

CALL, RETURN = 1, 2
PATH, INTERFACE, MEMBER, REPLY_SERIAL, DESTINATION, SIGNATURE = 1, 2, 3, 5, 6, 8
HEAD = struct.Struct("<cBBBIII")
NUMBERS = {"y": "B", "b": "I", "n": "h", "q": "H", "i": "i", "u": "I", "x": "q", "t": "Q", "d": "d"}

Reader = Callable[[bytes, int], tuple[Any, int]]


class Method(NamedTuple):
    """A call that is ready to send to any object."""

    fields: bytes
    body: bytes


def method(interface: str, member: str, signature: str = "", *arguments: Any) -> Method:
    body = bytearray()
    for kind, argument in zip(_split(signature), arguments, strict=True):
        _write(body, kind, argument)
    last = _field(SIGNATURE, "g", signature) if signature else b""
    return Method(
        _padded(_field(INTERFACE, "s", interface)) + _join(_field(MEMBER, "s", member), last), bytes(body)
    )


class BusConnection:
    """To a bus, or straight to a program. Raises OSError if it is lost or silent until the deadline."""

    def __init__(self, address: str, deadline: float) -> None:
        options = dict(option.split("=", 1) for option in address.removeprefix("unix:").split(","))
        self.deadline, self._serial, self._unread = deadline, 0, b""
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(max(deadline - time.monotonic(), 0.001))
        self._socket.connect(unquote(options.get("path") or "\0" + options["abstract"]))
        self._socket.sendall(b"\0AUTH EXTERNAL " + str(os.getuid()).encode().hex().encode() + b"\r\n")
        if not self._socket.recv(256).startswith(b"OK"):
            raise OSError("the bus refused the connection")
        self._socket.sendall(b"BEGIN\r\n")
        self._socket.setblocking(False)

    def close(self) -> None:
        self._socket.close()

    def call(self, path: str, what: Method, to: str = "") -> Any:
        return self.call_all([(path, what)], to)[0]

    def call_all(self, calls: Sequence[tuple[str, Method]], to: str = "") -> list[Any]:
        """The first value of each reply, or None for an error."""
        destination = _padded(_field(DESTINATION, "s", to)) if to else b""
        first, messages = self._serial + 1, []
        for serial, (path, what) in enumerate(calls, first):
            encoded = path.encode()
            place = (
                b"\x01\x01o\0" + len(encoded).to_bytes(4, "little") + encoded + bytes(8 - len(encoded) % 8)
            )
            fields = place + destination + what.fields
            messages += [
                HEAD.pack(b"l", CALL, 0, 1, len(what.body), serial, len(fields)),
                _padded(fields),
                what.body,
            ]
        self._serial += len(calls)
        unsent, replies = memoryview(b"".join(messages)), dict[int, Any]()
        while len(replies) < len(calls):
            patience = max(self.deadline - time.monotonic(), 0)
            readable, writable, _ = select.select(
                [self._socket], [self._socket] if unsent else [], [], patience
            )
            if not patience:
                raise TimeoutError("no reply in time")
            if writable:
                unsent = unsent[self._socket.send(unsent) :]
            if readable:
                self._receive(replies, first)
                if not unsent and len(calls) - len(replies) > 200:
                    # Replies trickle in one by one, and waking for each would slow their sender down.
                    time.sleep(0.002)
        return [replies[serial] for serial in range(first, first + len(calls))]

    def _receive(self, replies: dict[int, Any], first: int) -> None:
        if not (more := self._socket.recv(1 << 20)):
            raise ConnectionError("the connection closed")
        data, start = self._unread + more, 0
        while len(data) - start >= HEAD.size:
            _, kind, _, _, body_length, _, fields_length = HEAD.unpack_from(data, start)
            body = start + HEAD.size + fields_length + -fields_length % 8
            if body + body_length > len(data):
                break
            serial, signature = _reply_fields(data[start + HEAD.size : start + HEAD.size + fields_length])
            # Anything earlier is a signal, or the late reply to a call that was given up.
            if serial >= first:
                wanted = kind == RETURN and signature
                replies[serial] = (
                    _first_reader(signature)(data[body : body + body_length], 0)[0] if wanted else None
                )
            start = body + body_length
        self._unread = data[start:]


def _reply_fields(fields: bytes) -> tuple[int, str]:
    serial, signature, at = 0, "", 0
    while at < len(fields):
        code, kind = fields[at], fields[at + 2]
        if kind == ord("g"):
            signature = fields[at + 5 : at + 5 + fields[at + 4]].decode()
            at += 6 + len(signature)
        else:
            number = int.from_bytes(fields[at + 4 : at + 8], "little")
            serial = number if code == REPLY_SERIAL else serial
            at += 8 if kind == ord("u") else 9 + number
        at += -at % 8
    return serial, signature


def _split(signature: str) -> list[str]:
    """Into complete types."""
    kinds, start, depth = [], 0, 0
    for end, letter in enumerate(signature, 1):
        depth += (letter in "({") - (letter in ")}")
        if not depth and letter != "a":
            kinds.append(signature[start:end])
            start = end
    return kinds


def _alignment(kind: str) -> int:
    if kind in NUMBERS:
        return struct.calcsize(NUMBERS[kind])
    return {"(": 8, "{": 8, "g": 1, "v": 1}.get(kind[0], 4)


@cache
def _first_reader(signature: str) -> Reader:
    return _reader(_split(signature)[0])


def _reader(kind: str) -> Reader:
    """A function from the data and a position to the value and the next position."""
    alignment = _alignment(kind)
    if kind in NUMBERS:
        unpack = struct.Struct("<" + NUMBERS[kind]).unpack_from
        return lambda data, at: (unpack(data, at := at + -at % alignment)[0], at + alignment)
    parts = [_reader(part) for part in _split(kind[1:] if kind[0] == "a" else kind[1:-1])]
    item_alignment = _alignment(kind[1:]) if kind[0] == "a" else 1

    def text(data: bytes, at: int) -> tuple[str, int]:
        at += -at % alignment + alignment
        end = at + int.from_bytes(data[at - alignment : at], "little")
        return data[at:end].decode(errors="replace"), end + 1

    def variant(data: bytes, at: int) -> tuple[Any, int]:
        signature, at = text(data, at)
        return _first_reader(signature)(data, at)

    def array(data: bytes, at: int) -> tuple[list[Any], int]:
        at += -at % 4 + 4
        length = int.from_bytes(data[at - 4 : at], "little")
        at += -at % item_alignment
        items, end = [], at + length
        while at < end:
            item, at = parts[0](data, at)
            items.append(item)
        return items, at

    def structure(data: bytes, at: int) -> tuple[list[Any], int]:
        items, at = [], at + -at % 8
        for part in parts:
            item, at = part(data, at)
            items.append(item)
        return items, at

    return {"a": array, "(": structure, "{": structure, "v": variant}.get(kind[0], text)


def _write(output: bytearray, kind: str, value: Any) -> None:
    output += bytes(-len(output) % _alignment(kind))
    if kind in NUMBERS:
        output += struct.pack("<" + NUMBERS[kind], value)
    elif kind[0] == "a":
        length_at = len(output)
        output += bytes(4 + -(length_at + 4) % _alignment(kind[1:]))
        start = len(output)
        for item in value:
            _write(output, kind[1:], item)
        struct.pack_into("<I", output, length_at, len(output) - start)
    elif kind[0] in "({":
        for part, item in zip(_split(kind[1:-1]), value, strict=True):
            _write(output, part, item)
    else:
        encoded = value.encode()
        output += len(encoded).to_bytes(_alignment(kind), "little") + encoded + b"\0"


def _field(code: int, kind: str, value: str) -> bytes:
    output = bytearray([code, 1, ord(kind), 0])
    _write(output, kind, value)
    return bytes(output)


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def _join(first: bytes, last: bytes) -> bytes:
    """The length of the fields leaves out the padding after the last one."""
    return _padded(first) + last if last else first
