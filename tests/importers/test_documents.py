import io
import random
import unicodedata
import zipfile
from contextlib import suppress

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from dormouse.errors import UnreadableError
from dormouse.lang.documents import Document, read_document
from tests.fakes.documents import pdf, word

MENU = "Café menu\n\nCrème brûlée – 6 €"


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


def test_a_pdf_keeps_its_page_numbers_whatever_it_is_called():
    document = read_document(pdf("First", "", "Third\nline two"), "download")
    assert document == Document(("First", "", "Third\nline two"), paged=True)


def test_a_pdf_locked_only_against_editing_is_read():
    assert read_document(pdf("Balance", password=""), "bank.pdf").pages == ("Balance",)


def test_a_word_file_gives_paragraphs_and_tables_in_order_by_page():
    def fill(document):
        document.add_heading("Lease")
        row = document.add_table(1, 2).rows[0]
        row.cells[0].text, row.cells[1].text = "Rent", "900"
        document.add_paragraph("Due\tmonthly")
        document.add_page_break()
        document.add_paragraph("No pets")

    pages = read_document(word(fill), "LEASE.DOCX").pages
    assert pages == ("Lease\n\nRent | 900\n\nDue\tmonthly", "No pets")


def test_a_word_file_reads_as_word_last_showed_it():
    paragraph = f"""<w:p {nsdecls("w")}>
        <w:del><w:r><w:delText>Tuesday</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>Friday</w:t></w:r></w:ins>
        <w:r><w:br w:type="page"/></w:r>
        <w:r><w:lastRenderedPageBreak/><w:t>Overleaf</w:t></w:r></w:p>"""
    data = word(lambda document: document.element.body.insert(0, parse_xml(paragraph)))
    assert read_document(data, "a.docx").pages == ("Friday", "Overleaf")


@pytest.mark.parametrize(
    "data",
    [
        MENU.encode("utf-8-sig"),
        MENU.encode("utf-16"),
        MENU.encode("cp1252"),
        MENU.replace("\n", "\r\n").encode(),
        MENU.replace("\n", " \r").encode(),
        unicodedata.normalize("NFD", MENU).encode(),
    ],
    ids=["bom", "utf-16", "windows", "crlf", "cr", "decomposed"],
)
def test_text_reads_the_same_however_it_was_saved(data):
    assert read_document(data, "menu.txt") == Document((MENU,), paged=False)


def test_ligatures_and_control_characters_hide_no_word():
    assert read_document("o\ufb03ce \x07hours".encode(), "a.md").pages == ("office hours",)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "name", "reason"),
    [
        (lambda: pdf("", ""), "scan.pdf", "as a scan"),
        (lambda: pdf("Pay", password="pw"), "pay.pdf", "encrypted"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "pay.docx", "encrypted"),
        (lambda: pdf("Whole")[:200], "half.pdf", "damaged"),
        (lambda: word(lambda _: None)[:999], "half.docx", "damaged"),
        (lambda: b"<html>Please log in</html>", "bill.pdf", "damaged"),
        (lambda: zipped("xl/workbook.xml", "<a/>"), "sums.xlsx", "not a kind"),
        (lambda: bytes(range(256)), "notes.md", "not a kind"),
        (lambda: b" \n", "empty.txt", "no text"),
        (lambda: bytes(20 * 1024 * 1024 + 1), "big.pdf", "over 20 MB"),
        (lambda: b"word " * 700_000, "long.txt", "characters"),
    ],
)
def test_a_file_that_gives_no_text_is_named_with_the_reason(make, name, reason):
    with pytest.raises(UnreadableError, match=f"^{name} .*{reason}"):
        read_document(make(), name)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_damage_anywhere_gives_text_or_a_reason(name):
    whole = pdf("Hello") if name == "a.pdf" else word(lambda d: d.add_paragraph("Hello"))
    chance = random.Random(1)
    for _ in range(60):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(UnreadableError):
            assert any(read_document(bytes(data), name).pages)


def test_a_small_word_file_that_unpacks_to_a_huge_one_is_refused_unparsed():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", "<w:p/>" * 1_000_000)
    with pytest.raises(UnreadableError, match="far more than a document of its size"):
        read_document(packed.getvalue(), "report.docx")
