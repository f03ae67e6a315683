"""`make messages`: brings every languages/CODE/messages.po into step with the source."""

import ast
import re

from babel.messages import Catalog, extract, pofile

from dormouse.lang import folders

TEXT_ARGUMENTS = {"_": 1, "N_": 1, "ngettext": 2, "pgettext": 2}
HEADER = """\
# What the bot says, in {name}. The translations are model-written.
# `make messages` adds new messages and removes old ones.
msgid ""
msgstr ""
"Language: {code}\\n"
"Plural-Forms: {plurals}\\n"
"Content-Type: text/plain; charset=utf-8\\n"

"""


def translated_codes():
    return [code for code in folders.codes() if code != "en"]


def calls():
    """Each call in a module that marks messages, with that module's path and lines."""
    for file in sorted(folders.ROOT.parent.rglob("*.py")):
        if "lang.translation import" in (source := file.read_text("utf-8")):
            path, lines = file.relative_to(folders.ROOT.parent).as_posix(), source.split("\n")
            nodes = ast.walk(ast.parse(source))
            yield from ((path, lines, node) for node in nodes if isinstance(node, ast.Call))


def texts_of(call):
    return call.args[: TEXT_ARGUMENTS.get(getattr(call.func, "id", ""), 0)]


def template():
    """Every marked message. Babel's own extractor misses calls nested in others or in f-strings."""
    catalogue = Catalog()
    for path, lines, call in sorted(calls(), key=lambda found: (found[0], found[2].lineno)):
        if (nodes := texts_of(call)) and all(isinstance(node, ast.Constant) for node in nodes):
            texts = [node.value for node in nodes]
            context = texts.pop(0) if call.func.id == "pgettext" else None
            message = tuple(texts) if texts[1:] else texts[0]
            comments = _comment(lines[: call.lineno - 1])
            catalogue.add(message, None, [(path, call.lineno)], (), comments, context=context)
    for file in sorted(folders.ROOT.parent.rglob("*.html")):
        path = file.relative_to(folders.ROOT.parent).as_posix()
        found = extract.extract_from_file(
            "jinja2.ext:babel_extract",
            file,
            comment_tags=["Translators:"],
            options={"silent": "false"},
            strip_comment_tags=True,
        )
        for line, message, comments, context in found:
            catalogue.add(message, None, [(path, line)], (), comments, context=context)
    return catalogue


def _comment(above):
    """The note for translators that ends just above a call, or above the line that opens it."""
    found = re.search(r"# Translators:(.*(?:\n *#.*)*)(?:\n.*[(\[{])?\Z", "\n".join(above[-8:]))
    return [" ".join(found[1].replace("#", " ").split())] if found else []


def read(code):
    file = folders.ROOT / code / "messages.po"
    if not file.exists():
        return Catalog(code)
    with file.open("rb") as source:
        return pofile.read_po(source, code, abort_invalid=True)


def write(code, catalogue):
    name, plurals = catalogue.locale.english_name, catalogue.plural_forms
    with (folders.ROOT / code / "messages.po").open("wb") as file:
        file.write(HEADER.format(name=name, code=code, plurals=plurals).encode())
        pofile.write_po(
            file,
            catalogue,
            width=None,
            omit_header=True,
            sort_by_file=True,
            ignore_obsolete=True,
            include_lineno=False,
        )


def update(code, marked):
    """A changed message starts with the nearest old translation, marked fuzzy."""
    catalogue = read(code)
    catalogue.update(marked)
    write(code, catalogue)


if __name__ == "__main__":
    marked = template()
    for code in translated_codes():
        update(code, marked)
