"""Process 1 of a sandbox: it ends the sandbox at a limit, and says which.

It needs no cgroup and no privilege. The kernel lets nothing inside signal it, and kills all inside when it exits.
"""

import ctypes
import json
import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

POLL = 0.25
AT_A_LIMIT = "The sandbox was stopped: "
PR_SET_DUMPABLE = 4
# A container sees its own cgroup here, in version 2 or 1.
OOM_COUNTS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")
_FIGURE = re.compile(rb"^(\w+):?\s+(\d+)", re.MULTILINE)


def stand_guard(limits: str, note: int) -> None:
    """Returns in a new process, which is to serve the host. This one watches, and writes the cause to `note`."""
    if os.getpid() != 1:
        sys.exit("The guest runs only inside a sandbox.")
    # A host that runs out of memory all the same should lose a sandbox's programs before its own.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")
    # The solver's programs run as the same user; this keeps them out of our memory and descriptors.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    if server := os.fork():
        # Python's handler would let this one signal in.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.write(note, f"{_watch(server, **json.loads(limits))}\n".encode())
        os._exit(0)


def require_room(limits: str) -> None:
    """For the end of a start, which can fall between two of the warden's looks."""
    if cause := _excess(**json.loads(limits)):
        raise OSError(f"{cause}.")


def _watch(server: int, memory_mib: int, processes: int, folders: list[str]) -> str:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    while not (cause := _excess(memory_mib, processes, folders)):
        while ended := os.waitpid(-1, os.WNOHANG)[0]:
            if ended == server:
                return "The sandbox stopped: its server was ended."
        signal.sigtimedwait([signal.SIGCHLD], POLL)
    return f"{AT_A_LIMIT}{cause}."


def _excess(memory_mib: int, processes: int, folders: list[str]) -> str:
    too_many = f"it ran over {processes:,} processes and threads (DESKCHECK_SANDBOX_PROCESSES)"
    pids = [name for name in os.listdir("/proc") if name.isdigit()]  # noqa: PTH208 - needs only the names
    if len(pids) > processes:
        return too_many
    statuses = {pid: _figures(f"/proc/{pid}/status") for pid in pids}
    if sum(status.get(b"Threads", 0) for status in statuses.values()) > processes:
        return too_many

    room = memory_mib * 1024
    for folder in folders:
        disk = os.statvfs(folder)
        if not disk.f_bavail:
            return f"it filled the {disk.f_blocks * disk.f_frsize >> 20:,} MiB of {folder} (DESKCHECK_SANDBOX_DISK_MIB)"
        # Even an empty file takes about 1 KiB of the kernel's.
        room -= (disk.f_blocks - disk.f_bfree) * disk.f_frsize // 1024 + disk.f_files - disk.f_ffree

    # The quick figure counts a shared page once for each process, so the slow one has the last word.
    over = sum(map(_resident, statuses.values())) > room and sum(map(_own_share, statuses)) > room
    if over or any(_figures(file).get(b"oom_kill") for file in OOM_COUNTS):
        return f"it used over {memory_mib:,} MiB of memory (DESKCHECK_SANDBOX_MEMORY_MIB)"
    return ""


def _resident(status: dict[bytes, int]) -> int:
    """In KiB, less the pages of programs and libraries, which the kernel can drop."""
    return sum(status.get(name, 0) for name in (b"RssAnon", b"RssShmem", b"VmSwap"))


def _own_share(pid: str) -> int:
    shares = _figures(f"/proc/{pid}/smaps_rollup")
    if b"Pss_Anon" not in shares:
        # Read again, since a process that has just ended has no shares either, and holds nothing now.
        return _resident(_figures(f"/proc/{pid}/status"))
    return sum(shares.get(name, 0) for name in (b"Pss_Anon", b"Pss_Shmem", b"SwapPss"))


def _figures(path: str) -> dict[bytes, int]:
    try:
        return {name: int(value) for name, value in _FIGURE.findall(Path(path).read_bytes())}
    except OSError:
        return {}
