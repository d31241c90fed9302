import io

from PIL import Image


def as_png(data: bytes) -> bytes:
    """Its pixels alone, with none of the metadata that may name a person or a place. Empty if it is no picture."""
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF")) as image:
            layer = image.convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        return b""
    pixels = Image.new("RGB", layer.size, "white")
    pixels.paste(layer, mask=layer)
    pixels.save(saved := io.BytesIO(), "png")
    return saved.getvalue()
