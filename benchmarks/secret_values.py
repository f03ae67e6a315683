"""Fills the templates in benchmarks/examples/ with random choices and made-up values."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from dormouse.lang import folders
from dormouse.lang.linear import word_kinds

EXAMPLES = Path(__file__).with_name("examples")
_HEX = "0123456789abcdef"
_WORD_KINDS = {"concrete": 12, "rare": 4, "name": 1.5, "noun": 1.5, "verb": 0.7, "adjective": 0.5}
_WORD_KINDS |= {"gerund": 0.3, "past": 0.1}
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh"]


def sections(name: str, folder: Path = EXAMPLES) -> dict[str, list[str]]:
    """The templates under each heading. A template that starts with # has a \\n in it."""
    found: dict[str, list[str]] = {}
    for line in _lines(folder / f"{name}.txt"):
        if line.startswith("# ") and "\\n" not in line:
            templates = found.setdefault(line[2:], [])
        else:
            templates.append(line)
    return found


def native(name: str) -> dict[str, tuple["Filler", dict[str, list[str]]]]:
    """For each language whose folder has that file: a filler with its slots, and its templates."""
    found = {}
    for file in sorted(folders.ROOT.glob(f"*/{name}.txt")):
        groups = sections(name, file.parent)
        found[file.parent.name] = Filler(0, groups.pop("slots")), groups
    return found


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line and line[:2] != "//"]


def other_examples() -> list[str]:
    """The everyday sentences on which the package's other classifiers are fitted."""
    folder = Path(__file__).parents[1] / "dormouse" / "models" / "data"
    lines = _lines(folder / "kinds.txt") + _lines(folder / "intents.txt")
    return [line for line in lines if not line.startswith("#")]


@cache
def _parse(template: str) -> list[str | list[str]]:
    """Text, and for each outermost pair of braces the choices in it."""
    parts: list[str | list[str]] = []
    choices, depth = [""], 0
    for sign in template:
        depth -= sign == "}"
        if depth == 0 and sign in "{}":
            parts.append(choices if sign == "}" else choices[0])
            choices = [""]
        elif depth == 1 and sign == "|":
            choices.append("")
        else:
            choices[-1] += sign
        depth += sign == "{"
    return [*parts, choices[0]]


class Filler(Random):
    def __init__(self, seed: int, slots: Sequence[str] = ()) -> None:
        super().__init__(seed)
        rows = (line.split(": ", 1) for line in [*_lines(EXAMPLES / "slots.txt"), *slots])
        self.slots = {name: "{" + choices + "}" for name, choices in rows}
        self.chat = _lines(EXAMPLES / "chat.txt")
        special = self.special = word_kinds("secret_words")
        self.words: dict[str, list[str]] = {}
        for word, kind in word_kinds("parts_of_speech").items():
            if word not in special and len(word) > 2:
                self.words.setdefault(kind, []).append(word)

    def fill(self, template: str) -> str:
        """Secrets come back between ⟦ and ⟧."""
        parts = []
        for part in _parse(template):
            if isinstance(part, str):
                parts.append(part.replace("\\n", "\n"))
            elif len(part) > 1:
                parts.append(self.fill(self.choice(part)))
            elif part[0].isidentifier() and not parts[-1].endswith("$"):
                parts.append(self._slot(part[0]))
            else:  # braces that are meant, as in JSON
                parts.append("{" + self.fill(part[0]) + "}")
        return "".join(parts)

    def vary(self, text: str, rate: float) -> str:
        """Mistypes some words and swaps others, so that no model leans on one wording."""

        def slip(found: re.Match[str]) -> str:
            word = found[0]
            if word[0] in "⟦[" or self.random() > rate:
                return word
            kind = word_kinds("parts_of_speech").get(word)
            if kind and word not in self.special and rate > 0.05:
                return self.choice(self.words[kind])
            if self.random() < 0.5:
                return word
            at = self.randrange(1, len(word) - 1)
            middle = self.choice([word[at + 1] + word[at], word[at + 1], word[at] + word[at:][:2]])
            return word[:at] + middle + word[at + 2 :]

        return re.sub(r"⟦.*?⟧|\[secret.*?]|[a-z]{4,}", slip, text)

    def _slot(self, name: str) -> str:
        if name in self.slots:
            return self.fill(self.slots[name])
        return f"⟦{self._secret(name)}⟧" if name.isupper() else self._public(name)

    def _like(self, *patterns: str) -> str:
        """One of the patterns, with # a digit, @ a capital, ~ a letter, and % a word."""
        makers = {
            "#": lambda: self.choice(digits),
            "@": lambda: self.choice(ascii_uppercase),
            "~": lambda: self.choice(ascii_lowercase),
            "%": self._word,
            "^": lambda: self._word().title(),
            "!": lambda: self.choice("!!!!#$%&*@_-+"),
            "№": lambda: "#",
        }
        return "".join(makers[c]() if c in makers else c for c in self.choice(patterns))

    def _run(self, alphabet: str, *lengths: int) -> str:
        return "".join(self.choices(alphabet, k=self.choice(lengths)))

    def _word(self) -> str:
        kind = self.choices(list(_WORD_KINDS), list(_WORD_KINDS.values()))[0]
        if kind == "rare":
            return self.choice(self.words["noun"])[:4] + self.choice(self.words["concrete"])[-4:]
        return self.choice(self.words[kind])

    def _phrase(self, *lengths: int) -> list[str]:
        listed = (
            "{horse|door|two|seven|garden|house|night|under|over|monday|key|long|summer|correct}"
        )
        count = self.choice(lengths)
        return [self.fill(listed) if self.random() < 0.07 else self._word() for _ in range(count)]

    def _secret(self, name: str) -> str:
        like, secret = self._like, self._secret
        match name:
            case "PW":
                return secret(self.choice(["MIX"] * 5 + ["WORD", "PHRASE"] * 2 + ["SAYING"]))
            case "MIX":
                plain = like("%#", "%##", "%####", "%%##", "%#~~~", "^##", "^####", "##%", "%_##")
                other = like("%-%-##", "^^", "^^^", "%!%", "########", "^-^-#", "%.%.%.%", "%-%-%")
                return self.choice([plain, plain, other, secret("STRONG"), secret("STRONG")])
            case "STRONG":
                leet = like("^", "^%", "^!#").translate(str.maketrans("oeia", "031@")) + "1"
                random = self._run(ascii_letters + digits * 2 + "!#$%&*", 8, 10, 12, 16, 20)
                return self.choice(
                    [
                        like(
                            "^##!", "^!####", "^^#!", "^!^##", "^!^##", "^###~~", "^-^-##", "%-#-%"
                        ),
                        leet,
                        random,
                    ]
                )
            case "WORD":
                return like("%", "%", "%", "%%", "%%%", "^", "%-%")
            case "PHRASE":
                words = (
                    self._phrase(2, 3, 3, 4, 4, 4, 5, 6) + like("", "", "", "", "", "##").split()
                )
                return " ".join(map(str.title, words) if self.random() < 0.1 else words)
            case "LONGWORD":
                return like("%%", "%%%")
            case "GROUPS":
                return like("~~~~ ~~~~ ~~~~ ~~~~", "~~~~-~~~~-~~~~-~~~~")
            case "SAYING":
                return self.fill("{saying}")
            case "SEED":
                words = self._phrase(12, 12, 12, 18, 24)
                plain = [
                    self.fill("{{noun}|{noun}|{verb}|{verb}|{adjective}|about}") for _ in words
                ]
                return self.choice([" "] * 7 + [", "]).join(self.choice([words, plain]))
            case "PIN":
                usual = like("####", "####", "####", "####", "######", "#####", "19##", "20##")
                spaced = like("# # # #", "## ##", "#-#-#-#", "### ###", "# # # # # #")
                return self.choice([usual] * 8 + [spaced, spaced, secret("SPELT")])
            case "CODE":
                odd = like("####№", "№####", "*####", "@####", "@####@", "##@##", "###", "####@")
                return self.choice([secret("PIN")] * 4 + [odd])
            case "SPELT":
                return " ".join(self.choices(_NUMBERS, k=self.choice([4, 4, 6])))
            case "DIAL":
                return like("##-##-##", "## ## ##", "##-#-##", "###", "## left ## right ## left")
            case "OTP":
                return like(*["######"] * 5, "### ###", "###-###", "########", "@-######", "@#@@#@")
            case "BACKUP":
                return like("####-####", "########", "#### ####", "~#~~#-#~#~~", "@@#@-#@@#-@#@@")
            case "CVV":
                return like("###", "###", "###", "####")
            case "CARD":
                return self.choice(["4111 1111 1111 1111", "5555555555554444", "3782 822463 10005"])
            case "LONG":
                return like("4### #### #### ####", "5###############", "4###-####-####-####")
            case "KEY":
                groups = "-".join(self._run(ascii_uppercase + digits, 5) for _ in range(5))
                random = self._run(ascii_letters + digits, 16, 24, 32, 40)
                other = like("~~_", "~~~-", "~~/", "") + random + like("", "", "==")
                return self.choice([groups, random, other, self._run(_HEX, 12, 20, 32, 64)])
        raise KeyError(name)

    def _public(self, name: str) -> str:
        patterns = {
            "n": ("#", "1#", "2#", "##"),
            "num": ("1##", "###", "####", "2###", "##00", "#50"),
            "year": ("199#", "201#", "202#"),
            "price": ("£##", "$###", "##.##", "€#.##", "£#,###", "£####"),
            "time": ("#:30", "1#:00", "#am", "#pm", "0#30", "1#45", "#30", "#.15", "#:45pm"),
            "date": ("1#/0#", "2#/11/202#", "1#th", "# March", "June 2#", "1# May 202#"),
            "iso": ("202#-0#-1#",),
            "month": ("January", "march", "June", "sept", "October"),
            "expiry": ("0#/2#", "1#/3#", "0#/202#"),
            "phone": (
                "07### ######",
                "07#########",
                "0### ### ####",
                "+44 ## #### ####",
                "555-####",
            ),
            "postcode": ("@@# #@@", "~~## #~~", "#####", "@#@ #@#"),
            "sortcode": ("##-##-##", "######", "## ## ##"),
            "account": ("########", "######"),
            "ref": (
                "####",
                "######",
                "@@####",
                "@#@@#@",
                "@@@-####",
                "###-#######",
                "####@",
                "###",
            ),
            "errcode": ("@##", "40#", "50#", "@#", "0x800#####", "@0###", "1##", "####", "~##"),
            "flight": ("@@###", "~~####"),
            "gate": ("##", "@##", "~#", "#", "##@"),
            "gadget": ("@@###", "@####", "^ @#", "@@-###@", "~~##", "####@", "^#", "^-###", "^^#"),
            "version": ("#.#.#", "#.##", "v#.#"),
            "user": ("%", "~%", "%##", "%.%", "%_~", "^^##", "%_####", "admin"),
            "ssid": ("^^", "^^#", "@@-@#@@##", "^_5G", "%-guest", "@@@#####", "^"),
            "url": ("https://example.org/%/###",),
            "masked": ("[secret]", "[secret:~#~#]"),
            "id": ("~#~~#~",),
        }
        match name:
            case "chat":
                return self.choice(self.chat)
            case "noun":
                return self.choice(self.words[self.choice(["noun", "concrete"])])
            case "concrete" | "adjective" | "verb" | "past" | "gerund" | "adverb" | "name":
                return self.choice(self.words[name])
            case "Name" | "Verb":
                return self.fill("{verb}" if name == "Verb" else "{{name}|{noun}}").title()
            case "abstract":
                return self.choice(self.words["noun"])
            case "mixed":
                return self._secret("MIX")
            case "promo":
                return self._like("%##", "%#0", "%202#", "@@#@@#").upper()
            case "uuid":
                return "-".join(self._run(_HEX, n) for n in (8, 4, 4, 4, 12))
            case "sha":
                return self._run(_HEX, 7, 12, 40)
            case "email":
                return self._like("%", "%.%##") + "@example.org"
        return self._like(*patterns[name])
