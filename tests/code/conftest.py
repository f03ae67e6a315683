from textwrap import dedent

import pytest

SHOP = {
    "src/shop/__init__.py": "from .prices import apply_discount as discount\n",
    "src/shop/prices.py": """
        import decimal

        VAT_RATE = 20

        def round_cents(amount):
            return round(amount, 2)

        def apply_discount(amount):
            '''Take a percentage off what the customer pays.'''
            return round_cents(amount * VAT_RATE)
    """,
    "src/shop/cart.py": """
        from shop import discount

        class Basket:
            def total(self):
                return 0

        class Cart(Basket):
            def total(self):
                return discount(3)

        def checkout(cart: Cart):
            return cart.total()
    """,
    "tests/test_cart.py": """
        from shop.cart import Cart, checkout

        def test_checkout():
            assert checkout(Cart())
    """,
}


class Repository:
    def __init__(self, root, dormouse):
        self.root, self._dormouse = root, dormouse

    def write(self, files):
        for path, text in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip().encode())
        return self

    def replace(self, path, old, new):
        file = self.root / path
        file.write_text(file.read_text().replace(old, new))

    def run(self, *arguments, stdin=""):
        return self._dormouse("code", *arguments, "--repo", self.root, "--json", stdin=stdin)

    def ask(self, *arguments, stdin=""):
        return self.run(*arguments, stdin=stdin).json

    def calls(self, guess=False):
        found = (edge for edge in self.ask("edges") if edge["guess"] == guess)
        return {f"{edge['from']['name']} > {edge['to']['name']}" for edge in found}


@pytest.fixture
def repo(tmp_path, dormouse):
    (tmp_path / "project").mkdir()
    return Repository(tmp_path / "project", dormouse)


@pytest.fixture
def shop(repo, dormouse):
    assert dormouse("code", "index", repo.write(SHOP).root).code == 0
    return repo
