"""The desktop's own Docker engine.

The engine and the desktop move into namespaces nested in the jail's. Whoever uses the engine is root there, but
cannot undo the jail's mounts, reach its warden, or leave its network.
"""

import ctypes
import fcntl
import io
import os
import shutil
import socket
import struct
import subprocess
import tarfile
from pathlib import Path

from . import processes, waiting

AIRFLOW = "usr/local/airflow"
IDS = 65536
USER = 1000
DATA, HOST_SYS, IMAGES = "/var/lib/docker", "/run/host-sys", "/opt/images"
SOCKET, LOG, ENDED = Path("/run/docker.sock"), Path("/run/dockerd.log"), Path("/run/dockerd.ended")
INIT = Path("/run/init/docker-init")
SETTINGS = Path(__file__).parent / "kit_files/dockerd.json"
NEW_MOUNTS, NEW_CGROUP, NEW_USERS, NEW_NETWORK = 0x20000, 0x2000000, 0x10000000, 0x40000000
READ_ONLY, HARMLESS, DETACH = 1, 2 | 4 | 8, 2
SET_FLAGS, UP = 0x8914, 1
PR_SET_DUMPABLE = 4
_libc = ctypes.CDLL(None, use_errno=True)


def is_wanted() -> bool:
    """Only a jail that was made for an engine starts as root."""
    return os.getuid() == 0


def start(sockets: str) -> None:
    """Returns as the desktop's ordinary user. The process must have no threads yet."""
    # The kernel mounts a new sysfs only while one is in sight.
    _mount("sysfs", "/sys")
    _check(_libc.umount2(HOST_SYS.encode(), DETACH), "hide the host's /sys")
    # Each id inside is one less than it is out here.
    for folder, owner in {"/run": 0, DATA: 0, "/home/user": USER}.items():
        os.chown(folder, owner + 1, owner + 1)
    for folder in ("/tmp", "/dev/shm"):
        Path(folder).chmod(0o1777)
    os.chown(sockets, 0, USER + 1)
    Path(sockets).chmod(0o770)
    _nest()
    _become(0)
    _mount("sysfs", "/sys")
    _mount("cgroup2", "/sys/fs/cgroup", READ_ONLY)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_FLAGS, struct.pack("16sh22x", b"lo", UP))
    _launch_daemon()
    _become(USER)


def load_images(timeout: float) -> None:
    """Waits for the engine, and gives it the task's images."""
    if not waiting.until(lambda: ENDED.exists() or "API listen" in LOG.read_text(), 120) or ENDED.exists():
        raise OSError(f"The container engine did not start: {' '.join(LOG.read_text().split())[-300:]}")
    if Path("/opt/kits/postgres").exists():
        processes.run(["docker", "import", "-", "deskcheck/hollow"], timeout, _hollow_image())
    for archive in sorted(Path(IMAGES).glob("*")):
        if (done := processes.run(["docker", "load", "--quiet", "--input", str(archive)], timeout))[
            "returncode"
        ] != 0:
            raise OSError(f"The container engine could not load an image: {done['stderr'][-300:]}")


def _hollow_image() -> bytes:
    """It has only the links and the writable folders that the services of `kit_files/programs.yml` expect."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name in (
            "bin",
            "lib",
            "tmp",
            "home",
            "home/user",
            "usr",
            "usr/local",
            AIRFLOW,
            f"{AIRFLOW}/logs",
        ):
            entry = tarfile.TarInfo(name)
            entry.type, entry.mode, entry.uid, entry.gid = tarfile.DIRTYPE, 0o755, USER, USER
            if name in ("bin", "lib"):
                entry.type, entry.linkname = tarfile.SYMTYPE, f"usr/{name}"
            archive.addfile(entry)
    return packed.getvalue()


def _nest() -> None:
    """Only a process that stays outside can map the new namespace's ids."""
    nested, announce = os.pipe()
    inner = os.getpid()
    # Its files in /proc must be its own for that moment. Nothing else runs yet.
    _libc.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
    if not (helper := os.fork()):
        try:
            os.close(announce)
            os.read(nested, 1)
            for kind in ("uid", "gid"):
                Path(f"/proc/{inner}/{kind}_map").write_text(f"0 1 {IDS}")
        finally:
            os._exit(0)
    try:
        _check(_libc.unshare(NEW_USERS | NEW_MOUNTS | NEW_NETWORK | NEW_CGROUP), "make its namespaces")
    finally:
        os.close(announce)
        os.close(nested)
        os.waitpid(helper, 0)


def _become(user: int) -> None:
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    _libc.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)


def _launch_daemon() -> None:
    # For `--init` it mounts this program in a way that the jail's own mounts do not allow.
    INIT.parent.mkdir()
    _check(_libc.mount(b"tmpfs", bytes(INIT.parent), b"tmpfs", 0, b"size=4m,mode=755"), "mount a folder")
    if program := shutil.which(INIT.name):
        shutil.copy(program, INIT)
    daemon = (
        f"dockerd --rootless --host=unix://{SOCKET} --group={USER} --data-root={DATA} --exec-root=/run/docker"
    )
    variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/run", "XDG_RUNTIME_DIR": "/run"}
    with LOG.open("wb") as log:
        subprocess.Popen(
            ["sh", "-c", f"{daemon} --init-path={INIT} --config-file={SETTINGS}; : > {ENDED}"],
            env=variables,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def _mount(kind: str, place: str, flags: int = 0) -> None:
    _check(
        _libc.mount(kind.encode(), place.encode(), kind.encode(), HARMLESS | flags, None), f"mount {place}"
    )


def _check(status: int, what: str) -> None:
    if status:
        raise OSError(f"The container engine could not {what}: {os.strerror(ctypes.get_errno())}.")
