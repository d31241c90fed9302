"""The system calls that a jail may make, as a BPF program that libseccomp compiles."""

import ctypes
import errno
import os
import socket
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from vmcontrol.errors import SandboxError

# These answer "not implemented", which programs take as a reason to do without. Unlike a container, a jail may make
# namespaces and mounts, because Chromium's own sandbox and the solver's inner jail are built from them.
REFUSED = frozenset(
    " ".join(
        (
            # Large parts of the kernel that no desktop needs, and through which it is often attacked
            "bpf perf_event_open userfaultfd io_uring_setup io_uring_enter io_uring_register",
            "add_key request_key keyctl fanotify_init fsopen fsconfig fsmount fspick open_by_handle_at",
            "mbind migrate_pages move_pages set_mempolicy set_mempolicy_home_node",
            # The machine itself
            "init_module finit_module delete_module kexec_load kexec_file_load reboot swapon swapoff syslog",
            "acct quotactl quotactl_fd settimeofday clock_settime iopl ioperm vhangup lookup_dcookie",
            # Obsolete
            "_sysctl create_module get_kernel_syms query_module nfsservctl sysfs uselib ustat modify_ldt",
        )
    ).split()
)
# The number of futex_requeue, from Linux 6.7. A later call is refused until somebody has looked at it.
NEWEST_CALL = 456
# A network namespace does not contain every family: AF_VSOCK reaches the hypervisor.
SOCKET_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)
# Routes, the listing of sockets, and device events. The packet filter's protocol is left out.
NETLINK_PROTOCOLS = (0, 4, 15)

_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_EQUALS = 4
_AF_NETLINK = 16


class _Comparison(ctypes.Structure):
    _fields_ = [
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("unused", ctypes.c_uint64),
    ]


class _Rule(NamedTuple):
    action: int
    call: int
    # The values that arguments must have, by position
    arguments: dict[int, int] = {}


@cache
def program(also_allowed: frozenset[str] = frozenset()) -> bytes:
    """`also_allowed` names calls of `REFUSED`, or `socket` for sockets of every kind."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise SandboxError("libseccomp is not installed. Fix: sudo apt-get install libseccomp2") from None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ERRNO | errno.ENOSYS))
    try:
        for action, call, arguments in _rules(library, also_allowed):
            wanted = [_Comparison(place, _EQUALS, value) for place, value in arguments.items()]
            array = (_Comparison * len(wanted))(*wanted)
            _check(library.seccomp_rule_add_array(context, action, call, len(wanted), array))
        with os.fdopen(os.memfd_create("seccomp"), "rb") as compiled:
            _check(library.seccomp_export_bpf(context, compiled.fileno()))
            compiled.seek(0)
            return compiled.read()
    finally:
        library.seccomp_release(context)


def _rules(library: ctypes.CDLL, also_allowed: frozenset[str]) -> Iterator[_Rule]:
    number_of = library.seccomp_syscall_resolve_name
    limited = {number_of(name.encode()) for name in (REFUSED | {"socket"}) - also_allowed}
    yield from (_Rule(_ALLOW, call) for call in range(NEWEST_CALL + 1) if call not in limited)
    if (call := number_of(b"socket")) in limited:
        yield from (_Rule(_ALLOW, call, {0: family}) for family in SOCKET_FAMILIES)
        for protocol in range(32):
            action = _ALLOW if protocol in NETLINK_PROTOCOLS else _ERRNO | errno.EPROTONOSUPPORT
            yield _Rule(action, call, {0: _AF_NETLINK, 2: protocol})


def _check(status: int) -> None:
    if status < 0:
        raise SandboxError(f"libseccomp could not make the sandbox's filter: {os.strerror(-status)}.")


def filtered(bwrap: str, also_allowed: frozenset[str] = frozenset()) -> list[str]:
    """The start of bubblewrap's command line.

    bubblewrap reads its filter from an open file. A shell opens one and then becomes bubblewrap, so that the
    command line is complete by itself, whoever starts it.
    """
    escaped = "".join(f"\\{byte:o}" for byte in program(also_allowed))
    script = 'exec {filter}< <(printf "$0"); wait $!; exec -c "$1" --seccomp $filter "${@:2}"'
    return ["/bin/bash", "--norc", "-p", "-c", script, escaped, bwrap]
