"""A real Docker engine, private to a test, and images for it that need no registry."""

import io
import os
import shutil
import signal
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from docker import APIClient
from docker.types import Mount

from tests.support import wait_until
from vmcontrol.containers import engine, images
from vmcontrol.jail import isolation

SEARCH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
needs_engine = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("dockerd", path=SEARCH), reason="needs root and dockerd"
)


@contextmanager
def private_engine():
    """With no bridge, so that it changes nothing in the machine's network. Yields a client."""
    with (
        tempfile.TemporaryDirectory(prefix="engine-", dir="/tmp") as name,
        pytest.MonkeyPatch.context() as patch,
    ):
        folder = Path(name)
        patch.setenv("DOCKER_HOST", f"unix://{folder}/socket")
        (folder / "settings").write_text("{}")
        # Its mounts stay in a namespace of its own, and go with it.
        command = ["unshare", "--mount", "--propagation=slave", "dockerd", f"--host={engine.address()}"]
        command += [f"--config-file={folder}/settings", f"--pidfile={folder}/pid"]
        command += [f"--data-root={folder}/data", f"--exec-root={folder}/exec"]
        command += [
            f"--containerd-{kind}=test{os.getpid()}-{kind}" for kind in ("namespace", "plugins-namespace")
        ]
        command += ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"]
        with (folder / "log").open("w") as log:
            daemon = subprocess.Popen(command, stdout=log, stderr=log, env={"PATH": SEARCH})
        try:
            wait_until(lambda: daemon.poll() is not None or "API listen" in (folder / "log").read_text(), 240)
            assert daemon.poll() is None, (folder / "log").read_text()[-2000:]
            with engine.connected() as client:
                yield client
        finally:
            daemon.send_signal(signal.SIGTERM)
            daemon.wait()


@contextmanager
def hosts_programs_in_containers():
    """Building an image takes minutes. A hollow one with this machine's programs bound in takes none."""
    create = APIClient.create_container
    folders = [each for each in (*isolation.PROGRAMS, *isolation._SETTINGS) if Path(each).exists()]

    def with_programs(self, **options):
        mounts = options["host_config"].setdefault("Mounts", [])
        mounts += [Mount(each, each, "bind", read_only=True) for each in folders]
        return create(self, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(APIClient, "create_container", with_programs)
        yield


def hollow_image(client, name, kits=("base",), contents=None):
    """It has the links to /usr, and the folder `contents` as its root."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for link in filter(Path.is_symlink, map(Path, isolation._TOP_LEVEL)):
            archive.add(link)
        for entry in contents.iterdir() if contents else ():
            archive.add(entry, entry.name)
    label = f'LABEL {images.KITS_LABEL}="{images.label_for(kits)}"'
    client.api.import_image_from_data(packed.getvalue(), repository=name, changes=[label])


def debian_image(client, name, packages=()):
    """Debian 12 from this machine's own apt sources, trusting the authorities that this machine does."""
    if not shutil.which("mmdebstrap"):
        pytest.skip("needs mmdebstrap")
    ask = ["apt-get", "indextargets", "--format=$(REPO_URI)", "Origin: Debian", "Codename: bookworm"]
    if not (mirrors := subprocess.check_output(ask, text=True).split()):
        pytest.skip("needs Debian 12's apt sources")
    trust = "/usr/local/share/ca-certificates"
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "mmdebstrap",
            "--quiet",
            "--variant=apt",
            f"--include={','.join(['ca-certificates', *packages])}",
        ]
        command += ["--dpkgopt=force-unsafe-io", f"--customize-hook=sync-in {trust} {trust}"]
        command += ['--customize-hook=chroot "$1" update-ca-certificates']
        subprocess.run([*command, "bookworm", f"{folder}/root.tar", mirrors[0]], check=True)
        variables = "ENV PIP_CERT=/etc/ssl/certs/ca-certificates.crt"
        client.api.import_image_from_file(f"{folder}/root.tar", repository=name, changes=[variables])
