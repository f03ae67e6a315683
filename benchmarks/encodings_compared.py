"""How often each detector gives the right text for old and damaged files.

    pip install chardet charset-normalizer chardetng-py faust-cchardet bytesense
    python -m benchmarks.encodings_compared

The texts are the translations that a Linux system keeps in /usr/share/locale.
"""

import gettext
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import bytesense
import cchardet
import chardet
import chardetng_py
import charset_normalizer

from dormouse.lang.encoding import encoding_of

SAVED_AS = {
    "cp1252": "de fr es pt sv",
    "mac_roman": "de fr",
    "cp1250": "pl cs hu",
    "iso8859_2": "pl",
    "cp1251": "ru uk",
    "koi8_r": "ru",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar",
    "cp1257": "lt",
    "euc_kr": "ko",
    "cp932": "ja",
    "gbk": "zh_CN",
    "big5": "zh_TW",
}
DETECTORS = {
    "Dormouse": lambda data: encoding_of(data).name,
    "chardet": lambda data: chardet.detect(data, prefer_superset=True)["encoding"],
    "charset-normalizer": lambda data: charset_normalizer.detect(data)["encoding"],
    "chardetng": lambda data: chardetng_py.detect(data, allow_utf8=True),
    "cchardet": lambda data: cchardet.detect(data)["encoding"],
    "bytesense": lambda data: bytesense.from_bytes(data).encoding,
}
ENGLISH = b"- Fed the bees and checked the hive by the north wall\n" * 40
WESTERN = (
    "Café|Café at 5 €|It’s only £5 a month|Zoë rows on Sundays|Dinner with José at eight|"
    "The rent is €900|It was 21° in the shed|She said “no” again|Björn’s boat – berth 12|"
    "Buy crème fraîche|naïve plan…|Ask Müller about the boiler|½ cup of sugar|Flight to São Paulo|"
    "François owes me £20|Siân and Chloé are coming|Trip to Málaga in June|Søren has the key"
)
LENGTHS, ROUNDS = (30, 200, 2000), 6


def sentences(language, encoding):
    found = set()
    for file in sorted(Path("/usr/share/locale", language).rglob("*.mo"))[:12]:
        with file.open("rb") as stream, suppress(ValueError, IndexError):
            found |= set(gettext.GNUTranslations(stream)._catalog.values())
    prose = (s for s in found if len(s) > 15 and s.isprintable() and not {*s} & {*"%_-<="})
    return sorted(s for s in prose if s.encode(encoding, "replace").decode(encoding) == s)


def samples():
    """Each as its kind, its bytes and the encoding that they were saved in."""
    chance = random.Random(0)
    yield from (("English, cp1252", line.encode("cp1252"), "cp1252") for line in WESTERN.split("|"))
    for encoding, languages in SAVED_AS.items():
        for pool in (sentences(language, encoding) for language in languages.split()):
            for length in LENGTHS * ROUNDS:
                text = ""
                while text.isascii():
                    text = "\n- ".join(chance.choices(pool, k=length // 15))[:length]
                yield f"old, {length}", text.encode(encoding), encoding
                if length == LENGTHS[0]:
                    yield "old, one line among English", ENGLISH + text.encode(encoding), encoding
                data = text.encode()
                at = chance.randrange(len(data))
                yield f"UTF-8 with a bad byte, {length}", data[:at] + b"\x92" + data[at:], "utf_8"


def main():
    right, totals = Counter(), Counter()
    for kind, data, encoding in samples():
        totals[kind] += 1
        for name, detect in DETECTORS.items():
            with suppress(LookupError, TypeError):
                read = data.decode(detect(data), "replace")
                right[kind, name] += read == data.decode(encoding, "replace")
    print("| Characters | Files |", " | ".join(DETECTORS), "|")
    for kind, total in sorted(totals.items()):
        print(f"| {kind} | {total} |", " | ".join(str(right[kind, n]) for n in DETECTORS), "|")


if __name__ == "__main__":
    main()
