"""LibreOffice's own settings, which it keeps in `registrymodifications.xcu`."""

from typing import Any

from benchmark.checks import Finding
from benchmark.checks._findings import catching_wrong, show
from benchmark.checks._reading import read_result, required
from benchmark.families.desktop.checks._archive import parse_xml

REGISTRY = "{http://openoffice.org/2001/registry}"


def _setting(result: Any, path: str, name: str) -> str | None:
    place = f".//item[@{REGISTRY}path='/org.openoffice.Office.{path}']/prop[@{REGISTRY}name='{name}']/value"
    values = read_result(result, parse_xml, "LibreOffice's settings").findall(place)
    return values[-1].text if values else None


def _is(found: str | None, wanted: str, subject: str) -> Finding:
    return Finding(float(found == wanted), show(wanted), show(found), subject)


@catching_wrong
def find_default_font(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted = required(expected, "font_name", str)
    return _is(_setting(result, "Writer/DefaultFont", "Standard"), wanted, "Writer's default font")


@catching_wrong
def check_auto_saving_time(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted = str(required(expected, "minutes", int))
    found = _setting(result, "Common/Save/Document", "AutoSaveTimeIntervall")
    # Where later versions of LibreOffice keep it
    found = found or _setting(result, "Recovery/AutoSave", "TimeIntervall")
    return _is(found, wanted, "Minutes between automatic saves")


@catching_wrong
def check_presenter_console_disable(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    return _is(_setting(result, "Impress/Misc/Start", "EnablePresenterScreen"), "false", "Presenter console")
