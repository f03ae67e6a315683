"""Each test lists every call that is no guess, so a wrong edge fails it as a missing one does."""


def test_python(repo):
    repo.write(
        {
            "src/app/__init__.py": "from .core import *\n",
            "src/app/json.py": "def dumps(): ...\n",
            "src/app/core.py": """
                import json
                from typing import Optional

                class Engine:
                    def __init__(self): ...
                    def start(self): ...
                    @classmethod
                    def make(cls) -> "Engine":
                        return cls()

                class Turbo(Engine):
                    def start(self):
                        super().start()

                class Car:
                    def __init__(self, spares: list[Engine]):
                        self.engine = Turbo()
                        self.spares = spares
                    @property
                    def motor(self):
                        return self.engine
                    def drive(self):
                        self.motor.start()
                        json.dumps()
                    def mend(self):
                        for spare in self.spares:
                            spare.start()

                def tow(car: Optional[Car], unknown):
                    car.drive()
                    unknown.mend()

                def shadowed(tow):
                    tow()
            """,
            "main.py": """
                import app.core as core
                from app import Engine as Motor

                def main():
                    Motor.make().start()
                    core.tow(None, None)
            """,
            "tests/conftest.py": "from app import Car\ndef car():\n    return Car([])\n",
            "tests/test_car.py": "def test_it(car):\n    car.mend()\n",
        }
    )
    assert {call.replace("app.core.", "") for call in repo.calls()} == {
        "Engine.make > Engine.__init__",
        "Turbo.start > Engine.start",
        "Car.__init__ > Engine.__init__",
        "Car.drive > Turbo.start",
        "Car.mend > Engine.start",
        "tow > Car.drive",
        "main.main > Engine.make",
        "main.main > Engine.start",
        "main.main > tow",
        "tests.conftest.car > Car.__init__",
        "tests.test_car.test_it > Car.mend",
    }
    guesses = repo.calls(guess=True)
    assert {"app.core.tow > app.core.Car.mend", "main.main > app.core.Turbo.start"} <= guesses
    assert not any("dumps" in call for call in guesses)


def test_javascript(repo):
    repo.write(
        {
            "lib/old.js": """
                function Queue() {}
                Queue.prototype.push = function () { this.grow() }
                Queue.prototype.grow = function () {}
                module.exports = Queue
            """,
            "lib/tools.js": "exports.pad = function () {}; const cut = () => 1; exports.trim = cut",
            "lib/view.jsx": """
                export class Base { constructor() {} draw() {} }
                export default class View extends Base {
                  constructor() { super() }
                  #hide() {}
                  show() { [1].forEach(() => this.draw()); this.#hide() }
                }
                export function Page() { return <Title /> }
                const Title = () => <h1 />
            """,
            "lib/index.js": "export { default as Screen } from './view'; export * from './view'",
            "main.js": """
                import { Screen, Page as Home } from './lib'
                const Queue = require('./lib/old')
                const { pad, trim } = require('./lib/tools')
                function main() { new Screen().show(); Home(); new Queue().push(); pad(); trim() }
            """,
        }
    )
    assert {call.replace("lib.", "").replace("main.", "") for call in repo.calls()} == {
        "old.Queue.push > old.Queue.grow",
        "view.View.constructor > view.Base.constructor",
        "view.View.show > view.Base.draw",
        "view.View.show > view.View.#hide",
        "view.Page > view.Title",
        "main > view.View.constructor",
        "main > view.View.show",
        "main > view.Page",
        "main > old.Queue",
        "main > old.Queue.push",
        "main > tools.pad",
        "main > tools.cut",
    }


def test_typescript(repo):
    repo.write(
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}} // a comment',
            "src/store.ts": """
                export interface Store { load(): Row[] }
                export class Row { save(): void {} }
                export class Disk implements Store { load(): Row[] { return [] } }
                export async function open(): Promise<Disk> { return null as any }
            """,
            "src/app.ts": """
                import type { Store } from '@/store'
                import * as stores from './store.js'
                class App {
                  constructor(private store: Store | undefined) {}
                  run() { for (const row of this.store!.load()) row.save() }
                }
                async function main() { (await stores.open()).load() }
            """,
        }
    )
    assert repo.calls() == {
        "app.App.run > store.Store.load",
        "app.App.run > store.Row.save",
        "app.main > store.open",
        "app.main > store.Disk.load",
    }
    assert repo.calls(guess=True) == {"app.App.run > store.Disk.load"}


def test_go(repo):
    repo.write(
        {
            "go.mod": "module example.com/shop\n",
            "store/types.go": """
                package store
                type Saver interface { Save() }
                type base struct{}
                type Disk struct { base }
            """,
            "store/disk.go": """
                package store
                func Open() (*Disk, error) { return &Disk{}, nil }
                func (b base) lock() {}
                func (d *Disk) Save() { d.lock() }
            """,
            "main.go": """
                package main
                import ( "os"; "example.com/shop/store" )
                func same[T any](x T) {}
                func keep(s store.Saver) { s.Save(); same[int](1) }
                func main() { disk, _ := store.Open(); disk.Save(); keep(disk); os.Open("") }
            """,
        }
    )
    assert repo.calls() == {
        "store.Disk.Save > store.base.lock",
        "main.keep > store.Saver.Save",
        "main.keep > main.same",
        "main.main > store.Open",
        "main.main > store.Disk.Save",
        "main.main > main.keep",
    }
    assert repo.calls(guess=True) == {"main.keep > store.Disk.Save"}


def test_rust(repo):
    repo.write(
        {
            "Cargo.toml": '[package]\nname = "tea-shop"\n',
            "src/lib.rs": "mod pot;\nmod more;\npub use pot::{self as p, Pot, heat::{boil}};\n",
            "src/pot/mod.rs": """
                pub mod heat;
                pub trait Pour { fn pour(&self); }
                pub struct Pot;
                impl Pot { pub fn new() -> Result<Self, ()> { self::heat::boil(); Ok(Pot) } }
            """,
            "src/pot/heat.rs": """
                pub fn boil() {}
                mod tests { use super::*; fn boils() { assert_eq!(boil(), ()); } }
            """,
            "src/more.rs": """
                use crate::pot::{Pot, Pour};
                impl Pour for Pot { fn pour(&self) { Self::new(); } }
                fn serve<T: Pour>(any: &T) { any.pour(); dbg!(crate::pot::heat::boil()); }
            """,
            "tests/tea.rs": """
                use tea_shop::{boil, Pot};
                fn brews() { let pot = Pot::new().unwrap(); pot.pour(); boil(); Vec::new(); }
            """,
        }
    )
    assert repo.calls() == {
        "pot.Pot.new > pot.heat.boil",
        "pot.heat.tests.boils > pot.heat.boil",
        "more.Pot.pour > pot.Pot.new",
        "more.serve > pot.Pour.pour",
        "more.serve > pot.heat.boil",
        "tests.tea.brews > pot.Pot.new",
        "tests.tea.brews > more.Pot.pour",
        "tests.tea.brews > pot.heat.boil",
    }
    assert [s["name"] for s in repo.ask("context", "Pour")["extended_by"]] == ["pot.Pot"]


def test_async_with_gives_what_its_own_method_returns(repo):
    source = """
        class Pool:
            async def __aenter__(self): return self
            def get(self): ...
        async def f():
            async with Pool() as pool: pool.get()
    """
    assert "a.f > a.Pool.get" in repo.write({"a.py": source}).calls()


def test_a_name_is_a_reference_wherever_it_is_read(repo):
    uses = ["[K.A for _ in x]", "{K.A for _ in x}", "(K.A for _ in x)", "[_ for _ in x if K.A]"]
    uses += ["x[K.A:]", "(n := K.A)", "(K.A)", "await K.A", "f'{x:{K.A}}'", "if x: 1\n elif K.A: 2"]
    uses += [f"match x:\n  case {case}: 1" for case in ("K.A", "1 | K.A", "K.A()", "P(a=K.A)")]
    uses += ["match K.A:\n  case 1: 1"]
    functions = "".join(f"async def f{n}(x):\n {use}\n" for n, use in enumerate(uses))
    repo.write({"a.py": f"class K:\n A = 1\n{functions}"})
    assert len(repo.ask("context", "K.A")["references"]) == len(uses)
    rust = "const MAX: u8 = 1; fn f() { dbg!(MAX); } fn g(x: u8) { match x { MAX => 1 }; }"
    repo.write({"b.rs": rust, "c.ts": "enum M { On, Off = 2 }\nconst f = () => M.On + M.Off"})
    found = [len(repo.ask("context", name)["references"]) for name in ("MAX", "M.On", "M.Off")]
    assert found == [2, 1, 1]
