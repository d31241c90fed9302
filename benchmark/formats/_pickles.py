"""Read a pickle into inert data by walking its opcodes. Nothing that it names is imported or called."""

import gzip
import mmap
import pickletools
import struct
import tempfile
import zlib
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from benchmark.formats._pictures import pixels_picture
from benchmark.formats._records import Picture
from benchmark.formats._source import MIB, BadFile, Source

MAX_PICKLE_BYTES = 2048 * MIB
MAX_OPCODES = 20_000_000
_MAX_PLAIN_VALUES = 50_000
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_LITERALS = {
    opcode.name
    for opcode in pickletools.opcodes
    if any(word in opcode.name for word in ("INT", "FLOAT", "STRING", "UNICODE", "BYTES", "BYTEARRAY"))
} | {"LONG", "LONG1", "LONG4"}
_SCALAR_CODES = {"f8": "d", "f4": "f", "i8": "q", "i4": "i", "u4": "I", "u1": "B", "b1": "?"}


@dataclass(eq=False, repr=False)
class Inert:
    """Stands for a class or function that the pickle names, or for what calling it would have made."""

    name: str
    args: tuple[Any, ...] = ()
    state: Any = None
    entries: dict[Any, Any] = field(default_factory=dict)
    items: list[Any] = field(default_factory=list)


def read_pickle(file: Source) -> Any:
    # Going through a file keeps a small gzip that unpacks to gigabytes out of memory.
    with file.open() as packed, tempfile.TemporaryFile() as unpacked:
        try:
            _unpack(packed, unpacked)
            with mmap.mmap(unpacked.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _Machine().run(data)
        except EOFError:
            raise BadFile("It is cut off: the gzip data ends early.") from None
        except (zlib.error, gzip.BadGzipFile) as error:
            raise BadFile(f"Its gzip data is damaged: {error}.") from None
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            raise BadFile(f"It is cut off, or is not a pickle ({error!s:.100}).") from None


def _unpack(packed: BinaryIO, unpacked: Any) -> None:
    zipped = packed.read(2) == b"\x1f\x8b"
    packed.seek(0)
    stream = gzip.GzipFile(fileobj=packed) if zipped else packed
    while chunk := stream.read(MIB):
        unpacked.write(chunk)
        if unpacked.tell() > MAX_PICKLE_BYTES:
            raise BadFile(f"It unpacks to more than {MAX_PICKLE_BYTES // MIB} MiB.")
    unpacked.flush()


class _Machine:
    def __init__(self) -> None:
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}

    def run(self, data: Any) -> Any:
        for count, (opcode, argument, _) in enumerate(pickletools.genops(data)):
            if opcode.name in _LITERALS:
                self.stack.append(argument)
            elif count > MAX_OPCODES:
                break
            elif opcode.name == "STOP":
                return self.stack.pop()
            else:
                self.step(opcode.name, argument)
            if len(self.stack) > MAX_OPCODES:
                break
        raise BadFile(f"It holds more than {MAX_OPCODES:,} values.")

    def take(self, count: int | None = None) -> list[Any]:
        """The last `count` values, or those since the last mark."""
        start = self.marks.pop() if count is None else len(self.stack) - count
        if start < 0:
            raise ValueError("the stack is empty")
        taken = self.stack[start:]
        del self.stack[start:]
        return taken

    def step(self, name: str, argument: Any) -> None:
        stack = self.stack
        match name:
            case "MEMOIZE" | "PUT" | "BINPUT" | "LONG_BINPUT":
                self.memo[len(self.memo) if argument is None else argument] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(self.memo[argument])
            case "MARK":
                self.marks.append(len(stack))
            case "EMPTY_DICT" | "DICT":
                stack.append(_paired(self.take()) if name == "DICT" else {})
            case "EMPTY_LIST" | "EMPTY_SET":
                stack.append([])
            case "SETITEM" | "SETITEMS":
                entries = _paired(self.take(2 if name == "SETITEM" else None))
                (stack[-1].entries if isinstance(stack[-1], Inert) else stack[-1]).update(entries)
            case "APPEND" | "APPENDS" | "ADDITEMS":
                added = self.take(1 if name == "APPEND" else None)
                (stack[-1].items if isinstance(stack[-1], Inert) else stack[-1]).extend(added)
            case "NONE" | "NEWTRUE" | "NEWFALSE":
                stack.append(_CONSTANTS[name])
            case "LIST" | "FROZENSET":
                stack.append(self.take())
            case "TUPLE" | "EMPTY_TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(
                    tuple(self.take(None if name == "TUPLE" else int(name[5:] if name[0] == "T" else 0)))
                )
            case "GLOBAL" | "INST":
                stack.append(Inert(argument.rpartition(" ")[2], tuple(self.take()) if name == "INST" else ()))
            case "STACK_GLOBAL":
                named = self.take(2)[1]
                stack.append(Inert(named if isinstance(named, str) else "?"))
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                callee, args, *_ = self.take(3 if name == "NEWOBJ_EX" else 2)
                stack.append(_called(callee.name, args if isinstance(args, tuple) else ()))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case "POP" | "POP_MARK":
                self.take(1 if name == "POP" else None)
            case "DUP":
                stack.append(stack[-1])
            case "PROTO" | "FRAME":
                pass
            case _:
                raise BadFile(
                    f"It uses the pickle opcode {name}, which result files do not need, so it was not read."
                )


def _paired(flat: list[Any]) -> dict[Any, Any]:
    # Hashing a tuple of shared tuples can take for ever, so only plain keys are kept.
    pairs = zip(flat[::2], flat[1::2], strict=True)
    return {
        key: value
        for key, value in pairs
        if isinstance(key, str) or (isinstance(key, int) and abs(key) < 2**53)
    }


def _called(name: str, args: tuple[Any, ...]) -> Any:
    match name, args:
        case "scalar", (Inert(args=(str(code), *_)), bytes(data)) if code in _SCALAR_CODES:
            if len(data) == struct.calcsize(layout := "<" + _SCALAR_CODES[code]):
                return struct.unpack(layout, data)[0]
    return Inert(name, args)


def fields(value: Any) -> dict[str, Any]:
    """An object's attributes, or a mapping's entries."""
    if not isinstance(value, Inert):
        return value if isinstance(value, dict) else {}
    states = value.state if isinstance(value.state, tuple) else (value.state,)
    return value.entries | {
        key: item for state in states if isinstance(state, dict) for key, item in state.items()
    }


def plain(value: Any) -> Any:
    """As JSON, cut to a bounded size, since a pickle's values may share or contain themselves."""
    left = _MAX_PLAIN_VALUES

    def convert(item: Any, depth: int) -> Any:
        nonlocal left
        left -= 1 + (len(item) // 1000 if isinstance(item, str) else 0)
        if left < 0 or depth > 12:
            return None
        if item is None or isinstance(item, str | float) or (isinstance(item, int) and abs(item) < 2**63):
            return item
        if isinstance(item, list | tuple):
            return [convert(inner, depth + 1) for inner in item[:left] if left > 0]
        entries = fields(item).items()
        return {str(key)[:200]: convert(inner, depth + 1) for key, inner in entries if left > 0} or None

    return convert(value, 0)


def array_picture(value: Any) -> Picture | None:
    """From a numpy array of bytes, as either protocol 4 or protocol 5 writes it."""
    match value:
        case Inert(name="_reconstruct", state=(_, shape, Inert(args=("u1", *_)), False, data)):
            pass
        case Inert(name="_frombuffer", args=(data, Inert(args=("u1", *_)), shape, "C")):
            pass
        case _:
            return None
    match shape:
        case (int(height), int(width), 1 | 3 | 4 as channels) if isinstance(data, bytes | bytearray):
            if min(height, width) > 0 and len(data) == height * width * channels:
                return pixels_picture(width, height, channels, bytes(data))
    return None
