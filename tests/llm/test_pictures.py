import base64
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from dormouse.llm import CannotSee
from dormouse.llm.asking import scaled


def encoded(image, format, **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@pytest.mark.slow
def test_a_cameras_file_reaches_the_model_scaled_upright_and_without_exif(connect, provider):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "Pinhole"
    model, ledger = connect("anthropic")
    photo = encoded(Image.new("RGB", (4000, 3000)), "JPEG", exif=exif)
    model.describe(photo, "image/jpeg", ledger.allowance("chat"))

    source = provider.requests[0].body["messages"][0]["content"][-1]["source"]
    sent = Image.open(BytesIO(base64.b64decode(source["data"])))
    assert (sent.size, dict(sent.getexif())) == ((1176, 1568), {})


def test_a_small_picture_is_sent_unchanged_under_its_true_type():
    picture = encoded(Image.new("RGB", (80, 60)), "PNG")
    assert scaled(picture, "image/jpeg") == (picture, "image/png")


def test_a_transparent_background_becomes_white():
    data, _ = scaled(encoded(Image.new("RGBA", (2000, 10)), "PNG"), "image/png")
    assert Image.open(BytesIO(data)).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.slow
def test_a_large_file_that_is_no_picture_is_refused_with_a_remedy():
    with pytest.raises(CannotSee, match="Send it as a photo"):
        scaled(bytes(6_000_000), "image/png")
