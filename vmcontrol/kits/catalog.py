"""What each kit is made of. The data tools are at the versions of Spider2-V's own machine."""

import shutil
from dataclasses import dataclass, field

from vmcontrol.kits._vscode import EMBED_DEFAULTS

SYSTEM_PATH = "/usr/bin:/bin"
PYTHON = "3.11"
# What `pypi` leaves open is settled as it was on this day, when Spider2-V's machine was built.
RELEASED_BEFORE = "2024-06-01T00:00:00Z"
NODE_VERSIONS = range(10, 26, 2)
PYTHON_MINORS = range(7, 15)


@dataclass(frozen=True)
class Kit:
    summary: str
    # Each program that the system must have, and the Debian package that brings it
    programs: dict[str, str] = field(default_factory=dict)
    # Debian packages with no program to look for, which an image built from nothing needs too
    also: tuple[str, ...] = ()
    # What `deskcheck kit install` puts in the kit's own folder
    pypi: tuple[str, ...] = ()
    conda_forge: tuple[str, ...] = ()
    # Made afterwards: a file of that folder, a text in it, and what replaces the text
    edits: tuple[tuple[str, str, str], ...] = ()
    # `deskcheck prepare` installs it for the tasks that need it, so `doctor` does not miss it.
    by_prepare: bool = False
    # About how much disk it takes, which an admin sees before installing it
    megabytes: int = 0

    @property
    def has_folder(self) -> bool:
        return bool(self.pypi or self.conda_forge)

    @property
    def is_application(self) -> bool:
        """The system has it, but only the desktops of tasks that name it get its launcher and settings."""
        return self.by_prepare and not self.has_folder

    @property
    def packages(self) -> list[str]:
        return sorted({*self.programs.values(), *self.also})

    def missing_packages(self) -> list[str]:
        absent = (
            package for name, package in self.programs.items() if not shutil.which(name, path=SYSTEM_PATH)
        )
        return sorted(set(absent))


def _application(summary: str, programs: dict[str, str], megabytes: int, *also: str) -> Kit:
    """One of the system's that `./run` leaves out."""
    return Kit(summary, programs, also, by_prepare=True, megabytes=megabytes)


_SCRIPT_TOOLS = {"curl": "curl", "git": "git", "jq": "jq", "unzip": "unzip"}
_PLOTTING = ("matplotlib==3.8.4", "numpy==1.26.4", "scipy==1.13.0", "seaborn==0.13.2")
_DUCKDB = ("dbt-duckdb==1.7.4", "duckdb==0.10.2")

KITS = {
    "base": Kit(
        "The desktop, a terminal, an editor and a file manager",
        {
            "Xvnc": "tigervnc-standalone-server",
            "openbox": "openbox",
            "tint2": "tint2",
            "dbus-daemon": "dbus",
            "gio": "libglib2.0-bin",
            "lxterminal": "lxterminal",
            "mousepad": "mousepad",
            "pcmanfm": "pcmanfm",
            "python3": "python3",
            "sqlite3": "sqlite3",
            "wmctrl": "wmctrl",
            "xclip": "xclip",
            "xdotool": "xdotool",
        },
        also=(
            *("x11-xkb-utils", "xkb-data", "shared-mime-info", "adwaita-icon-theme", "librsvg2-common"),
            *("at-spi2-core", "libgail-common", "libatk-adaptor"),
            *("fontconfig", "fonts-dejavu-core", "fonts-liberation", "fonts-noto-cjk"),
            *("chromium", "ca-certificates", "curl", "jq", "less", "nano", "procps", "socat", "unzip"),
        ),
    ),
    "calc": Kit("LibreOffice Calc", {"localc": "libreoffice-calc"}, also=("libreoffice-gtk3",)),
    "writer": _application("LibreOffice Writer", {"lowriter": "libreoffice-writer"}, 50, "libreoffice-gtk3"),
    "impress": _application(
        "LibreOffice Impress", {"loimpress": "libreoffice-impress"}, 30, "libreoffice-gtk3"
    ),
    "gimp": _application("GIMP", {"gimp": "gimp"}, 190),
    "vlc": _application("VLC", {"vlc": "vlc"}, 130),
    "thunderbird": _application("Thunderbird", {"thunderbird": "thunderbird"}, 310),
    "utilities": _application(
        "Small programs that OSWorld's tasks use: bc, file, gnome-screenshot, killall, sar, xdg-mime, xsel and zip",
        {name: name for name in ("bc", "file", "gnome-screenshot", "xsel", "zip")}
        | {"killall": "psmisc", "sar": "sysstat", "xdg-mime": "xdg-utils"},
        15,
    ),
    "locale": _application(
        "American English as the order in which names are sorted", {"/usr/sbin/locale-gen": "locales"}, 16
    ),
    "git": Kit("Git and patch", {"git": "git", "patch": "patch"}),
    "node": Kit("Node.js and npm", {"node": "nodejs", "npm": "npm"}),
    "python": Kit("pip for the system's Python", {"pip3": "python3-pip"}),
    "jupyter": Kit(
        "JupyterLab 4.1.6, with pandas and scikit-learn",
        _SCRIPT_TOOLS,
        pypi=(
            "jupyter==1.0.0",
            "jupyterlab==4.1.6",
            "ipykernel==6.29.4",
            "pandas==2.2.2",
            "scikit-learn==1.5.0",
            *_PLOTTING,
        ),
        megabytes=630,
    ),
    "dbt": Kit("dbt 1.7.13 on DuckDB", _SCRIPT_TOOLS, pypi=("dbt-core==1.7.13", *_DUCKDB), megabytes=180),
    "dagster": Kit(
        "Dagster 1.7.2, with its dbt, DuckDB and notebook libraries",
        _SCRIPT_TOOLS,
        pypi=(
            "dagster==1.7.2",
            "dagster-graphql==1.7.2",
            "dagster-pipes==1.7.2",
            "dagster-webserver==1.7.2",
            "dagster-dbt==0.23.2",
            "dagster-duckdb==0.23.2",
            "dagster-duckdb-pandas==0.23.2",
            "dagstermill==0.23.2",
            "notebook==7.1.2",
            "pandas==2.0.3",
            "pyarrow==16.0.0",
            "pytest==8.2.0",
            "scikit-learn==1.4.2",
            *_DUCKDB,
            *_PLOTTING,
        ),
        megabytes=1000,
    ),
    "docker": Kit(
        "A Docker engine that is the desktop's own, with Compose",
        {"docker": "docker.io", "iptables-xml": "iptables"},
        conda_forge=("docker-compose=2",),
        by_prepare=True,
        megabytes=250,
    ),
    "postgres": Kit("PostgreSQL 15", conda_forge=("postgresql=15",), by_prepare=True, megabytes=150),
    "airflow": Kit(
        "Airflow 2.8.3, as in Astro Runtime 10.5.0",
        _SCRIPT_TOOLS,
        pypi=("apache-airflow[postgres]==2.8.3", "pytest==8.2.0"),
        by_prepare=True,
        megabytes=280,
    ),
    "superset": Kit(
        "Superset 3.1.1",
        # One of its libraries comes only as C++ source.
        _SCRIPT_TOOLS | {"g++": "g++", "python3-config": "python3-dev"},
        pypi=("apache-superset==3.1.1", "psycopg2-binary==2.9.9", "pillow"),
        by_prepare=True,
        megabytes=900,
    ),
    "code": Kit(
        "VS Code 1.114, as code-server",
        conda_forge=("code-server==4.114.0", "nodejs=22"),
        edits=(EMBED_DEFAULTS,),
        megabytes=430,
    ),
    **{
        f"node{major}": Kit(
            f"Node.js {major}, npm and esbuild",
            # Node.js's own builds of 16 have OpenSSL 1.1, without which webpack 4 stops.
            conda_forge=(f"nodejs={major}", "esbuild", *["openssl<3"] * (major == 16)),
            by_prepare=True,
            megabytes=180,
        )
        for major in NODE_VERSIONS
    },
    **{
        f"python3.{minor}": Kit(
            f"Python 3.{minor} and uv", conda_forge=(f"python=3.{minor}", "uv"), by_prepare=True
        )
        for minor in PYTHON_MINORS
    },
}
