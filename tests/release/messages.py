"""`make messages`: brings every languages/CODE/messages.po into step with the source."""

from babel.messages import Catalog, extract, pofile

from dormouse.lang import folders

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


def template():
    """Every message that the source marks."""
    catalogue = Catalog()
    found = extract.extract_from_dir(
        folders.ROOT.parent,
        comment_tags=["Translators:"],
        directory_filter=lambda folder: True,
    )
    for file, line, message, comments, context in found:
        catalogue.add(message, locations=[(file, line)], auto_comments=comments, context=context)
    return catalogue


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
