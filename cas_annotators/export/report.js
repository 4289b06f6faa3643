"use strict";
// Whatever comes from a note reaches the page through textContent, never as markup.
const cards = JSON.parse(document.getElementById("cards").textContent);
const byId = new Map(cards.map((card) => [card.id, card]));
const pieces = [...document.querySelectorAll("[data-at]")];
const panel = document.getElementById("chosen");
const hint = [...panel.children];

function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function item(card, remark = "") {
  const button = make("button", "", "item");
  button.dataset.id = card.id;
  button.append(make("span", card.text), make("small", remark));
  return button;
}

function covers(card, offset) {
  return card.fragments.some(([begin, end]) => begin <= offset && offset < end);
}

function overlaps(one, other) {
  return one.fragments.some(([begin]) => covers(other, begin)) || other.fragments.some(([begin]) => covers(one, begin));
}

function describe(card, chain) {
  const facts = make("dl");
  for (const [name, value] of card.facts) facts.append(make("dt", name), make("dd", value));
  if (card.rule) facts.append(make("dt", "Linked by"), make("dd", `Rule “${card.rule}”. ${card.why ?? ""}`));
  const parts = [make("h2", card.text, "title"), facts];
  if (chain.length > 1) {
    const members = make("div", "", "members");
    members.append(...chain.map((member, place) => item(member, member.rule ?? (place ? "" : "first mention"))));
    parts.push(make("h2", `Chain of ${chain.length} mentions`), members);
  }
  const others = cards.filter((other) => other !== card && overlaps(card, other));
  if (others.length) {
    parts.push(make("h2", "Also on these words"), ...others.map((other) => item(other, other.facts[0][1].toLowerCase())));
  }
  return parts;
}

function choose(card) {
  const chain = !card ? [] : card.chain ? cards.filter((other) => other.chain === card.chain) : [card];
  panel.replaceChildren(...(card ? describe(card, chain) : hint));
  document.body.classList.toggle("choosing", Boolean(card));
  for (const piece of pieces) {
    const offset = Number(piece.dataset.at);
    piece.classList.toggle("lit", chain.some((member) => covers(member, offset)));
    piece.classList.toggle("chosen", Boolean(card) && covers(card, offset));
  }
  const ids = new Set(chain.map((member) => member.id));
  for (const button of document.querySelectorAll("button[data-id]")) {
    button.classList.toggle("lit", ids.has(Number(button.dataset.id)));
    button.classList.toggle("chosen", Number(button.dataset.id) === card?.id);
  }
}

function activate(event) {
  const target = event.target.closest("[data-id]");
  if (!target) {
    if (event.target.closest("#text") && getSelection().isCollapsed) choose(null);
    return;
  }
  const isBeside = Boolean(target.closest("aside"));
  const isInPanel = panel.contains(target);
  const scrolled = panel.querySelector(".members")?.scrollTop ?? 0;
  choose(byId.get(Number(target.dataset.id)));
  if (isInPanel) {
    panel.querySelector(".members")?.scrollTo(0, scrolled);
    panel.querySelector("button.chosen")?.focus({ preventScroll: true });
  }
  panel.parentElement.scrollTo(0, 0);
  if (isBeside) document.querySelector("#text .chosen")?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", activate);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if ((event.key === "Enter" || event.key === " ") && event.target.matches("mark")) {
    event.preventDefault();
    activate(event);
  }
});
