"""Voice notes as Telegram sends them: real speech from espeak-ng, as Opus in Ogg."""

import io
import shutil
import subprocess

import pytest


def voice_note(text, voice="en-us", *, volume=100):
    av = pytest.importorskip("av", reason="the voice extra is not installed")
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    command = ["espeak-ng", "--stdout", "-s", "140", "-a", str(volume), "-v", voice, text]
    wave = subprocess.run(command, capture_output=True, check=True).stdout
    note = io.BytesIO()
    with av.open(io.BytesIO(wave)) as spoken, av.open(note, "w", format="ogg") as ogg:
        stream = ogg.add_stream("libopus", rate=48_000, layout="mono")
        for frame in [*spoken.decode(audio=0), None]:
            ogg.mux(stream.encode(frame))
    return note.getvalue()
