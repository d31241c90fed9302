import json
import subprocess

from vmcontrol.jail.isolation import jail_arguments

# Each call has empty arguments, so it does nothing even where it is let through.
PROBE = """
import ctypes, errno, json, socket
libc, names = ctypes.CDLL(None, use_errno=True), ctypes.CDLL("libseccomp.so.2")
said = {}
for name in ("keyctl", "bpf", "io_uring_setup", "perf_event_open", "unshare"):
    failed = libc.syscall(names.seccomp_syscall_resolve_name(name.encode()), 0, 0, 0, 0, 0) < 0
    said[name] = errno.errorcode[ctypes.get_errno()] if failed else "ok"
for name, kind in {"tcp": (2, 1, 0), "routes": (16, 3, 0), "packet_filter": (16, 3, 12), "raw": (17, 3, 0)}.items():
    try:
        socket.socket(*kind).close()
        said[name] = "ok"
    except OSError as error:
        said[name] = errno.errorcode[error.errno]
print(json.dumps(said))
"""


def probe(**options):
    return json.loads(subprocess.check_output([*jail_arguments(**options), "--", "python3", "-c", PROBE]))


def test_a_jail_is_refused_the_calls_that_no_desktop_needs():
    assert probe() == {
        **dict.fromkeys(["keyctl", "bpf", "io_uring_setup", "perf_event_open", "raw"], "ENOSYS"),
        **dict.fromkeys(["unshare", "tcp", "routes"], "ok"),
        "packet_filter": "EPROTONOSUPPORT",
    }


def test_a_caller_can_allow_more():
    said = probe(also_allowed=frozenset({"socket"}))
    assert (said["raw"], said["bpf"]) == ("EPERM", "ENOSYS")
