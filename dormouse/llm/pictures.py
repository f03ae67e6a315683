"""Scaling a picture to a size that every provider accepts."""

from io import BytesIO

from PIL import Image, ImageOps

from dormouse.llm.errors import CannotSee

# Anthropic's limits, which are the lowest: it scales down to this, and takes 5 MB as base64.
_LONGEST_SIDE = 1568
_MOST_BYTES = 3_750_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


def scaled(data: bytes, media_type: str) -> tuple[bytes, str]:
    """The picture and its media type. EXIF data, which can hold a location, is left out."""
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            small = max(image.size) <= _LONGEST_SIDE and len(data) <= _MOST_BYTES
            if small and image.format in ("JPEG", "PNG") and not image.getexif():
                return data, Image.MIME[image.format]
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        if len(data) <= _MOST_BYTES:
            return data, media_type  # the provider's decoder may be more lenient
        raise CannotSee("That picture is damaged or too large. Send it as a photo.") from None
    flat, encoded = Image.new("RGB", upright.size, "white"), BytesIO()
    flat.paste(upright, mask=upright)
    flat.save(encoded, "JPEG", quality=88)
    return encoded.getvalue(), "image/jpeg"
