import subprocess

import pytest


def names(entries):
    return [entry["name"].removeprefix("shop.") for entry in entries]


def test_context_has_every_relation(shop):
    found = shop.ask("context", "apply_discount")
    keys = "symbol callers callees extends extended_by references siblings unresolved_imports notes"
    assert [*found] == keys.split()
    assert (found["symbol"]["path"], found["symbol"]["line"]) == ("src/shop/prices.py", 8)
    assert names(found["callers"]) == ["cart.Cart.total"]
    assert names(found["callees"]) == ["prices.round_cents"]
    assert names(found["siblings"]) == ["prices.round_cents", "prices.VAT_RATE"]
    assert found["unresolved_imports"] == ["decimal"]
    assert names(shop.ask("context", "VAT_RATE")["references"]) == ["prices.apply_discount"]
    cart = shop.ask("context", "Cart")
    assert names(cart["extends"]) == ["cart.Basket"] and "cart.checkout" in names(
        cart["references"]
    )
    assert names(cart["callers"]) == ["tests.test_cart.test_checkout"]
    assert names(shop.ask("context", "Basket")["extended_by"]) == ["cart.Cart"]


def test_an_ambiguous_name_lists_its_candidates(shop):
    done = shop.run("context", "total")
    assert done.code == 1 and "Basket.total" in done.err and "Cart.total" in done.err
    in_file = ("cart.py:9", "cart.py:9:16", "src/shop/cart.py:Cart.total", "cart.py::Cart::total")
    for exact in ("Cart.total", "Cart.total(self)", "Cart#total", "(*Cart).total", *in_file):
        assert shop.ask("context", exact)["symbol"]["name"] == "shop.cart.Cart.total"
    assert shop.run("context", "nowhere").code == 1


def test_an_alias_leads_to_its_symbol_and_a_file_to_its_importers(shop):
    for alias in ("discount", "shop.discount"):
        assert shop.ask("context", alias)["symbol"]["name"] == "shop.prices.apply_discount"
    assert names(shop.ask("context", "shop/cart.py")["references"]) == ["tests.test_cart"]


def test_impact_goes_each_way_to_the_depth(shop):
    def depths(*options):
        return {
            s["name"].rpartition(".")[2]: s["depth"]
            for s in shop.ask("impact", *options)["symbols"]
        }

    assert depths("round_cents") == {"apply_discount": 1, "total": 2, "checkout": 3}
    assert depths("round_cents", "--depth", 4)["test_checkout"] == 4
    assert depths("checkout", "--direction", "down", "--depth", 2) == {
        "total": 1,
        "apply_discount": 2,
    }
    assert depths("apply_discount", "--direction", "both", "--depth", 1) == {
        "total": 1,
        "round_cents": 1,
    }
    assert depths("prices.py")["total"] == 1
    assert shop.run("impact", "checkout", "--depth", 9).code == 2


def test_a_long_answer_says_what_was_cut(repo):
    repo.write({"a.py": "def f(): ...\n" + "".join(f"def g{n}(): f()\n" for n in range(60))})
    found = repo.ask("context", "f")
    assert len(found["callers"]) == 50 and "10 more of callers were cut." in found["cut"]


@pytest.fixture
def diff_of(shop):
    """Runs `edit`, and gives git's diff of it. Unless `applied`, the edit is taken back."""

    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, cwd=shop.root, check=True, capture_output=True, text=True)

    def made(edit, applied, *options):
        git("init"), git("add", "."), git("commit", "--no-gpg-sign", "-m", "first")
        edit()
        git("add", ".")
        diff = git("diff", "--cached", "--no-color", "-M", *options).stdout
        git("status") if applied else git("reset", "--hard")
        return diff

    return made


@pytest.mark.parametrize("context", ["-U0", "-U3"])
@pytest.mark.parametrize("applied", [True, False])
def test_a_diff_gives_what_it_touches_with_callers_and_tests(shop, diff_of, applied, context):
    def edit():
        shop.replace("src/shop/prices.py", "amount, 2)\n", "amount, 3)\n" + "    pass\n" * 9)

    found = shop.ask("changes", "--depth", 2, stdin=diff_of(edit, applied, context))
    assert [*found] == ["touched", "callers", "tests", "notes"]
    assert names(found["touched"]) == ["prices.round_cents"]
    assert names(found["callers"]) == ["prices.apply_discount", "cart.Cart.total"]
    assert names(found["tests"]) == ["tests.test_cart.test_checkout"]


@pytest.mark.parametrize("applied", [True, False])
@pytest.mark.parametrize("kind", ["function removed", "file removed", "file renamed"])
def test_what_a_diff_removes_still_has_its_callers(shop, diff_of, applied, kind):
    file = shop.root / "src/shop/cart.py"
    edit = {
        "function removed": lambda: file.write_text(file.read_text().partition("def check")[0]),
        "file removed": file.unlink,
        "file renamed": lambda: file.rename(file.with_name("корзина.py")),
    }
    found = shop.ask("changes", stdin=diff_of(edit[kind], applied))
    assert "cart.checkout" in names(found["touched"]) and "cut" not in found
    assert ("cart.Cart.total" in names(found["touched"])) == (kind != "function removed")
    assert "tests.test_cart.test_checkout" in names(found["tests"])


def test_a_pasted_diff_is_placed_by_its_text_and_other_text_is_refused(shop):
    pasted = "--- src/shop/prices.py\r\n+++ src/shop/prices.py\r\n@@ -1,9 +1,9 @@\r\n"
    pasted += "\x1b[31m-    return round(amount, 2)\x1b[m\r\n+    return amount\r\n-- \r\n2.39\r\n"
    assert names(shop.ask("changes", stdin=pasted)["touched"]) == ["prices.round_cents"]
    assert shop.ask("changes", stdin="")["touched"] == []
    by_words = "--- a/src/shop/prices.py\n+++ b/src/shop/prices.py\n@@ -3 +3 @@\nVAT_RATE = [-20-]"
    for text in ("hello", by_words):
        done = shop.run("changes", stdin=text)
        assert done.code == 1 and "git diff" in done.err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("i/src/shop/prices.py", "w/src/shop/prices.py"),
        ("src/shop/prices.py.orig", "src/shop/prices.py"),
        ("before/src/shop/prices.py", "after/src/shop/prices.py"),
        ("a/project/src/shop/prices.py", "b/project/src/shop/prices.py"),
    ],
)
def test_a_diff_finds_its_file_under_any_prefix(shop, old, new):
    diff = f"--- {old}\n+++ {new}\n@@ -3 +3 @@\n-VAT_RATE = 19\n+VAT_RATE = 20\n"
    assert names(shop.ask("changes", stdin=diff)["touched"]) == ["prices.VAT_RATE"]


@pytest.mark.parametrize("prefix", ["a", "c"])
def test_a_deleted_file_is_not_taken_for_another_of_its_name(repo, prefix):
    repo.write({"old.py": "def kept(): ...", "lib/project/x/other.py": ""})
    diff = f"--- {prefix}/lib/project/x/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-def gone(): ...\n"
    touched = repo.ask("changes", stdin=diff)["touched"]
    assert {symbol["path"] for symbol in touched} == {"lib/project/x/old.py"}


def test_a_test_is_reached_through_its_fixture_which_is_not_listed(shop):
    fixture = "import shop\nONE = shop.discount(1)\n@fixture\ndef price():\n    return ONE\n"
    shop.write({"tests/test_cart.py": f"{fixture}def test_price(price):\n    assert price\n"})
    diff = "--- src/shop/prices.py\n+++ src/shop/prices.py\n@@\n-VAT_RATE = 20\n+VAT_RATE = 1\n"
    assert names(shop.ask("changes", stdin=diff)["tests"]) == ["tests.test_cart.test_price"]


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("a.py", "def pay(): ...\nX = 1\nVia = {'p': pay}\ndef run(): Via['p']()\nY = 2"),
        ("a.py", "def pay(): ...\nVia: int = wrap(pay())\ndef run(): return Via"),
        ("a.jsx", "function pay() {}\nconst Via = memo(() => pay())\nconst run = () => <Via/>"),
        ("a.go", "package a\nfunc pay() {}\nvar Via = []func(){pay}\nfunc run() { Via[0]() }"),
        ("a.rs", "fn pay() {}\nstatic Via: L = L::new(|| pay());\nfn run() { Via.get(); }"),
    ],
)
def test_impact_passes_through_a_top_level_variable(repo, file, source):
    found = repo.write({file: source}).ask("impact", "pay")["symbols"]
    assert [(one["name"], one["depth"]) for one in found] == [("a.Via", 1), ("a.run", 2)]
