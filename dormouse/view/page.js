"use strict";
// The page is whole without this: it adds the search, and copying a command with one tap.
const MOST_SHOWN = 300;
const main = document.querySelector("main");
const search = document.querySelector("[role=search]");
const input = document.querySelector("input");
const status = document.querySelector("[role=status]");
let index;
let marked = [];
let opened = [];

const folded = (text) => text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase();

function headingsIn(card) {
  const headings = new Map();
  let heading;
  for (const element of card.querySelectorAll("h4, .history, details[id], li, .item")) {
    if (element.matches("h4")) heading = element;
    else if (element.matches(".history")) heading = undefined;
    else headings.set(element, heading);
  }
  return headings;
}

// A fact is found by its own words, its source's, its heading and the name of its note.
function indexed() {
  return [...main.querySelectorAll(".card:not(.repeats)")].flatMap((card) => {
    const title = [...card.querySelectorAll("h3, .names")].map((name) => name.textContent).join(" ");
    const items = [...card.querySelectorAll("details[id], li, .item")];
    const headings = headingsIn(card);
    return (items.length ? items : [card]).map((item) => {
      const parts = item.matches("details") ? item.querySelectorAll("summary, q") : [item];
      const heading = headings.get(item);
      const texts = [heading, ...parts].map((part) => part?.textContent);
      return { item, heading, text: folded([title, ...texts].join(" ")) };
    });
  });
}

function filter() {
  const words = folded(input.value).split(/\s+/).filter(Boolean);
  for (const element of marked) element.classList.remove("hit");
  for (const group of opened) group.open = false;
  [marked, opened] = [[], []];
  main.classList.toggle("searching", words.length > 0);
  status.textContent = "";
  if (!words.length) return;
  index ??= indexed();
  const found = index.filter(({ text }) => words.every((word) => text.includes(word)));
  const shown = found.slice(0, MOST_SHOWN).flatMap(({ item, heading }) => (heading ? [item, heading] : [item]));
  for (let element of shown) {
    for (; element !== main && !element.matches(".hit"); element = element.parentElement) {
      element.classList.add("hit");
      marked.push(element);
      if (element.matches(".group:not([open])")) {
        element.open = true;
        opened.push(element);
      }
    }
  }
  const message = found.length > MOST_SHOWN ? status.dataset.some : status.dataset.all;
  status.textContent = message.replace("{n}", found.length).replace("{shown}", MOST_SHOWN);
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (input.value && !target.matches(".hit")) {
    input.value = "";
    filter();
  }
  for (let group = target; group; group = group.parentElement.closest("details")) {
    if (group.matches("details")) group.open = true;
  }
  target.scrollIntoView();
}

async function copy(command) {
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
  } catch {
    return; // It is selected, to be copied by hand.
  }
  command.dataset.said = main.dataset.copied;
  setTimeout(() => delete command.dataset.said, 1500);
}

function makeButtons(commands) {
  for (const command of commands) {
    command.tabIndex = 0;
    command.setAttribute("role", "button");
  }
}

makeButtons(main.querySelectorAll(":is(.help, .begin) > code"));
main.addEventListener("toggle", ({ target }) => makeButtons(target.querySelectorAll(":scope > div > code")), true);
addEventListener("click", ({ target }) => {
  if (target.matches("code")) copy(target);
  const link = target.closest("a[href^='#']");
  if (link) reveal(link.hash);
});
addEventListener("keydown", (event) => {
  if (event.target.matches("code") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    copy(event.target);
  } else if (event.key === "/" && input && event.target !== input) {
    event.preventDefault();
    input.focus();
  }
});
if (search) {
  search.hidden = false;
  input.addEventListener("input", filter);
  reveal(location.hash);
}
