from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from benchmark.visual.errors import RenderError
from benchmark.visual.source import MAX_FILE_BYTES, SUFFIXES, Source

VIEWPORTS = {
    "": "1280 × 720, as in Design2Code",
    "1920x1080": "1920 × 1080",
    "768x1024": "768 × 1024, tablet",
    "390x844": "390 × 844, phone",
}
BLOCKS = {"auto": "As Design2Code does", "dom": "From the DOM, after scripts", "ocr": "By OCR"}


class _ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class SourceField(forms.FileField):
    """One file, or a page with the files that it loads."""

    widget = _ManyFiles

    def clean(self, data: list[UploadedFile], initial: Any = None) -> Source:
        if not data:
            raise forms.ValidationError("Choose a file.")
        if sum(file.size or 0 for file in data) > MAX_FILE_BYTES:
            raise forms.ValidationError(f"That is past the size limit of {MAX_FILE_BYTES >> 20} MB.")
        files = {str(file.name): file.read() for file in data}
        name = self._main(list(files))
        source = Source(name, files.pop(name), files)
        try:
            source.kind  # noqa: B018 - it refuses a file that cannot be scored
        except RenderError as error:
            raise forms.ValidationError(str(error)) from None
        return source

    def _main(self, names: list[str]) -> str:
        pages = [name for name in names if SUFFIXES.get("." + name.rpartition(".")[2].lower()) == "html"]
        for choice in (names, pages, [name for name in pages if name.lower() == "index.html"]):
            if len(choice) == 1:
                return choice[0]
        raise forms.ValidationError("Choose one file, or one HTML page with the files that it loads.")


class UploadForm(forms.Form):
    reference = SourceField()
    candidate = SourceField()
    blocks = forms.ChoiceField(label="How to find the text", choices=BLOCKS, required=False)
    viewport = forms.ChoiceField(label="Viewport for HTML", choices=VIEWPORTS, required=False)

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"blocks": self.cleaned_data["blocks"] or "auto"}
        if self.cleaned_data["viewport"]:
            width, height = map(int, self.cleaned_data["viewport"].split("x"))
            options["viewport"] = {"width": width, "height": height, "mobile": width < 1000}
        return options
