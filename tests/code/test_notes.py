import pytest

from dormouse.code import repositories
from dormouse.mcp.code import AgentCodeTools
from dormouse.mcp.reading import AgentReadTools
from dormouse.notes import agents, always, lessons, review

KEY = "sk-" + "x1" * 16
LESSON = "When changing apply_discount: round only once"


def notes(repo, *question, stdin=""):
    return [note["text"] for note in repo.ask(*question, stdin=stdin)["notes"]]


def rename(shop):
    shop.replace("src/shop/prices.py", "apply_discount", "reduce_price")
    return shop.run("edges").err


def test_a_note_comes_back_with_the_symbol_or_file_that_it_names(shop, home):
    lessons.add(home, LESSON)
    agents.remember(home, "coder", "shop/prices.py is shared with the till")
    agents.remember(home, "coder", "A Cart is never empty")
    agents.remember(home, "coder", "The total at checkout surprised the user")
    expected = {LESSON, "shop/prices.py is shared with the till"}
    diff = "--- a/src/shop/prices.py\n+++ b/src/shop/prices.py\n@@ -10 +10,2 @@\n"
    diff += "+    print(amount)\n     return round_cents(amount * VAT_RATE)\n"
    assert {*notes(shop, "context", "apply_discount")} == expected
    assert {*notes(shop, "impact", "apply_discount")} == expected
    assert {*notes(shop, "changes", stdin=diff)} == expected
    assert notes(shop, "context", "Cart.total") == ["A Cart is never empty"]
    assert notes(shop, "context", "checkout") == []


def test_secrets_and_what_is_kept_out_or_forgotten_are_not_given(
    shop, home, write, dormouse, traces_of
):
    text = f"- round_cents needs the key {KEY}\n- prices.py was written by Quillon in rehab\n"
    write("semantic/project/shop.md", f"# Shop\n\n{text}- round_cents upsets Zanzibar\n")
    write(".private/diary.md", "- round_cents is dull\n")
    assert len(notes(shop, "context", "round_cents")) == 3
    always.choose(
        home, next(f.id for f in home.memory.notes.facts() if "rehab" in f.text), "keep out"
    )
    assert dormouse("forget", "Zanzibar", "--yes").code == 0
    assert traces_of("Zanzibar") == []
    [shown] = notes(shop, "context", "round_cents")
    assert "[secret" in shown and KEY not in shown


def test_a_rename_marks_the_note_for_review_once(shop, home):
    lesson = lessons.add(home, LESSON).lesson
    lessons.add(home, "When at checkout: mention `never_existed` and the total")
    assert lesson.id in rename(shop)
    [waiting] = review.pending(home)
    assert waiting.id == lesson.id and "renamed or removed" in waiting.why
    review.approve(home, [lesson.id])
    shop.replace("src/shop/cart.py", "checkout", "pay")
    shop.ask("edges")
    assert review.pending(home) == []


def test_a_stale_note_is_current_again_when_its_code_comes_back(shop, home):
    lessons.add(home, LESSON)
    rename(shop)
    shop.replace("src/shop/prices.py", "reduce_price", "apply_discount")
    assert "is back" in shop.run("edges").err and review.pending(home) == []
    assert shop.ask("context", "apply_discount")["notes"][0]["status"] == "current"


def test_a_standing_rule_stays_in_force_while_it_is_stale(shop, home, write):
    write("procedural/rules.md", "# Standing rules\n\n- Never touch apply_discount\n")
    rename(shop)
    assert [waiting.replaces for waiting in review.pending(home)] == ["Never touch apply_discount"]
    assert len(home.memory.notes.standing().rules) == 1


def test_another_branch_marks_nothing_until_it_is_merged(shop, home):
    shop.write({".git/HEAD": "ref: refs/heads/main"}).ask("edges")
    lessons.add(home, LESSON)
    rename(shop.write({".git/HEAD": "ref: refs/heads/other"}))
    shop.ask("edges")
    assert review.pending(home) == []
    shop.write({".git/HEAD": "ref: refs/heads/main"}).ask("edges")
    assert len(review.pending(home)) == 1


def test_a_syntax_error_a_move_or_another_repository_marks_nothing(shop, home, dormouse, tmp_path):
    lessons.add(home, LESSON)
    prices = shop.root / "src/shop/prices.py"
    moved = prices.rename(prices.with_name("costs.py"))
    shop.ask("edges")
    moved.write_text("def (")
    shop.ask("edges")
    (tmp_path / "till").mkdir()
    (tmp_path / "till/till.py").write_text("def apply_discount(): ...")
    dormouse("code", "index", tmp_path / "till")
    moved.unlink()
    shop.ask("edges")
    assert review.pending(home) == []


@pytest.mark.slow
def test_an_agent_recalls_checks_and_asks_about_code(repo, home, traces_of):
    read, code = AgentReadTools(home), AgentCodeTools(home)
    assert repositories.NO_INDEX in read.memory_recall("where is the retry logic")
    source = f"""
        API_KEY = "{KEY}"

        def fetch_with_backoff(url):
            '''Try the request again after a pause when the network fails.'''
            return get(url, "{KEY}")

        def hash_password(text):
            '''Salt and digest a login credential.'''
    """
    assert "1 file" in code.memory_index(str(repo.write({"net.py": source}).root))
    by_keyword = read.memory_recall("backoff")
    assert "net.py:3-5 net.fetch_with_backoff" in by_keyword and "hash_pass" not in by_keyword
    assert "net.py:3-5" in read.memory_recall("retrying http downloads on connection errors")
    assert "net.py" not in read.memory_recall("when is my sister's birthday")
    assert KEY not in read.memory_recall("API_KEY") and traces_of("x1x1x1") == []
    checked = read.memory_check("hash_password calls check_salt")
    assert "hash_password exists: net.py:7-8" in checked and "check_salt does not exist" in checked
    assert "os.path.join was not checked" in read.memory_check("hash_password uses os.path.join")
    assert "net.py:7-8" in code.memory_symbol_context("hash_password")
