const COLOURS = {
  disorder: "problem", finding: "problem", lab: "procedure", test: "procedure", procedure: "procedure",
  treatment: "procedure", drug: "drug", person: "person", pronoun: "person",
};
const SOURCES = { upstream: "Marked by cTAKES or CLAMP", coreference: "Found while linking mentions" };
const characters = Array.from(data.text); // offsets count these, not UTF-16 units
const words = (begin, end) => characters.slice(begin, end).join("");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const isReading = (card) => card.origin === "ellipsis";

const cards = data.cards.map((card, place) => {
  const size = card.fragments.reduce((sum, [begin, end]) => sum + end - begin, 0);
  return { resolved_text: "", looks: [], concepts: [], cues: [], cue_spans: [], ...card, place, size, elements: [] };
});
const byId = new Map(cards.map((card) => [card.id, card]));
const chains = grouped(cards, (card) => card.chain);
// Siblings can share a span, as in "left hip and knee pain", so they are ordered by where their words lie.
const middle = (card) => card.fragments.reduce((sum, [begin, end]) => sum + (end - begin) * (begin + end), 0) / card.size;
const expressions = grouped(cards, (card) => card.expression_span?.join());
for (const group of expressions.values()) group.sort((one, other) => middle(one) - middle(other));
const pieces = []; // of the text, in order; none is partly inside a mention or a cue
const panel = $("#chosen");
const hint = [...panel.children];
let chosen;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items.filter(keyOf)) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

function tied(element, card) {
  element.dataset.id = card.id;
  return element;
}

function marked(tag, className, card, isFirst = true) {
  const element = tied(make(tag, [className, ...card.looks].join(" ")), card);
  if (isFirst) {
    element.append(...card.looks.map((look) => sign(look, card.relative)));
    if (card.looks.length) element.title = card.looks.map((look) => lookName(look, card.relative)).join(", ");
  }
  return element;
}

// Where mentions overlap, the longest shows. A pronoun or chained mention inside it takes the clicks on its own words.
function layOut() {
  const fragments = cards.flatMap((card) => card.fragments.map(([begin, end]) => ({ card, begin, end })));
  const starting = grouped(fragments, ({ begin }) => `at ${begin}`);
  const rebuilt = [...expressions.values()].flatMap((group) => {
    const end = Math.max(...group.map((card) => card.fragments.at(-1)[1]));
    return group.filter(isReading).map((card) => ({ card, end }));
  });
  const ending = grouped(rebuilt, ({ end }) => end);
  const spans = cards.flatMap((card) => [...card.fragments, ...card.cue_spans]);
  const edges = [...new Set([0, characters.length, ...spans.flat()])].sort((one, other) => one - other);
  const text = document.createDocumentFragment();
  let open = [];
  let mark;
  edges.slice(1).forEach((end, place) => {
    const begin = edges[place];
    open = [...open, ...(starting.get(`at ${begin}`) ?? [])].filter((fragment) => fragment.end > begin);
    const here = open.map(({ card }) => card).sort((one, other) => other.size - one.size || one.place - other.place);
    const [top] = here;
    const element = make("span", "", words(begin, end));
    pieces.push({ begin, element, here });
    if (top && mark?.dataset.id !== String(top.id)) {
      mark = marked("mark", (COLOURS[top.type] ?? "site") + (top.chain ? " linked" : ""), top, !top.isShown);
      text.append(Object.assign(mark, { role: "button", tabIndex: 0 }));
      top.isShown = true;
    }
    const inner = here.findLast((card) => card !== top && !isReading(card) && (card.chain || COLOURS[card.type] === "person"));
    if (inner) tied(element, inner).classList.add("linked");
    (top ? mark : text).append(element);
    for (const card of here) card.elements.push(element);
    for (const { card } of ending.get(end) ?? []) {
      const term = marked("button", "term", card);
      term.ariaLabel = term.dataset.text = card.resolved_text;
      card.elements.push(term);
      text.append(term);
    }
    if (!top || ending.has(end)) mark = undefined;
  });
  $("#text").replaceChildren(text);
}

function item(card, remark, text = card.resolved_text, looks = []) {
  return tied(make("button", "item", make("span", "", text, ...badges(looks, card.relative)), make("small", "", remark)), card);
}

function fill(id, elements) {
  for (const element of elements.length ? elements : [make("p", "hint", "None in this note.")]) $(id).append(element);
}

function list() {
  fill("#terms", [...expressions.values()].filter((group) => group.some(isReading)).flatMap((group) => {
    const others = group.filter((card) => !isReading(card)).map((card) => card.resolved_text);
    const concept = (card) => (card.concepts[0] ?? "no concept") + (card.broader ? " (broader)" : "");
    return [
      make("h3", "", `“${words(...group[0].expression_span)}”`),
      ...group.filter(isReading).map((card) => item(card, concept(card), card.resolved_text, card.looks)),
      ...(others.length ? [make("p", "hint", `Upstream had marked: ${others.join("; ")}`)] : []),
    ];
  }));
  const overruled = cards.filter((card) => card.looks.includes("overruled"));
  fill("#overruled", overruled.map((card) => item(card, `upstream: ${card.upstream}`, card.resolved_text, card.looks.filter((look) => look !== "overruled"))));
  const people = (members) => members[0].type === "person";
  fill("#chains", [...chains.values()].sort((one, other) => people(one) - people(other)).map((members) => {
    const name = byId.get(members[0].chain_mention) ?? members[0];
    return item(members[0], `${members.length} mention${members.length > 1 ? "s" : ""}`, name.resolved_text);
  }));
}

const sure = (confidence) => (confidence === undefined ? "" : `, confidence ${confidence.toFixed(2)}`);

function facts(card) {
  const named = byId.get(card.chain_mention);
  const status = card.looks.filter((look) => look !== "overruled").map((look) => lookName(look, card.relative));
  const cues = new Set(card.cues.map((cue) => `“${cue.slice(cue.indexOf("=") + 1)}”`));
  const concept = (id, place) => (card.concept_names[place] ? `${card.concept_names[place]} (${id})` : id);
  const rule = card.chain_rule;
  return Object.entries({
    Type: capital(card.type),
    Status: card.type !== "person" && capital(status.join(", ") || "affirmed"),
    [cues.size > 1 ? "Cues" : "Cue"]: [...cues].join(", "),
    Upstream: card.upstream && capital(card.upstream),
    [card.broader ? "Broader concept" : "Concept"]: card.concepts.map(concept).join("\n"),
    "Refers to": named && named !== card && named.resolved_text + (card.chain_concept ? ` (${card.chain_concept})` : ""),
    "Linked by": rule && `Rule “${rule}”${sure(card.chain_confidence)}. ${data.rules[rule]}`,
    Source: SOURCES[card.origin] ?? `Rebuilt from “${words(...card.expression_span).replace(/\s+/g, " ")}”${sure(card.confidence)}`,
    Section: card.section,
  }).filter(([, value]) => value);
}

function action(label, key) {
  const button = make("button", "action", label);
  button.dataset.key = key;
  return button;
}

function piecesOf([begin, end]) {
  let [low, high] = [0, pieces.length];
  while (low < high) {
    const half = (low + high) >> 1;
    if (pieces[half].begin < begin) low = half + 1;
    else high = half;
  }
  while (pieces[high]?.begin < end) high++;
  return pieces.slice(low, high);
}

function describe(card, chain) {
  const address = Object.assign(make("a", "action", "Link"), { href: `#m${card.id}`, title: "The address of this mention" });
  const about = make("div", "about", make("dl", "", ...facts(card).flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)])));
  const others = new Set(card.fragments.flatMap(piecesOf).flatMap((piece) => piece.here).filter((other) => other !== card));
  if (others.size) about.append(make("h2", "", "Also on these words"), ...[...others].map((other) => item(other, other.type)));
  const parts = [make("div", "bar", make("h2", "title", card.resolved_text), address, action("Close", "Escape")), about];
  if (chain.length < 2) return parts;
  // The list of one chain is kept, so that it does not move under the pointer.
  const members = chosen?.chain === card.chain ? $(".members") : make("div", "members");
  for (const member of members.children.length ? [] : chain) {
    const remark = [member.chain_rule, member.chain_confidence?.toFixed(2)].filter(Boolean).join(" ");
    members.append(item(member, remark || (member === chain[0] ? "first mention" : "")));
  }
  const place = make("h2", "", `Chain: ${chain.indexOf(card) + 1} of ${chain.length}`);
  return [...parts, make("div", "bar", place, action("Previous", "p"), action("Next", "n")), members];
}

function choose(card) {
  const chain = card ? (chains.get(card.chain) ?? [card]) : [];
  const [scrolled, focused] = [$(".members")?.scrollTop, document.activeElement];
  const isSameChain = chosen?.chain === card?.chain;
  const hadFocus = panel.contains(focused);
  panel.replaceChildren(...(card ? describe(card, chain) : hint));
  document.body.classList.toggle("choosing", Boolean(card));
  for (const element of document.querySelectorAll(".lit, .chosen, #text .cue")) element.classList.remove("lit", "chosen", "cue");
  for (const element of chain.flatMap((member) => member.elements)) element.classList.add("lit");
  if (card) {
    const items = document.querySelectorAll(`.item[data-id="${card.id}"], #chains [data-id="${chain[0].id}"]`);
    for (const element of [...card.elements, ...items]) element.classList.add("chosen");
    for (const { element } of card.cue_spans.flatMap(piecesOf)) element.classList.add("cue");
    if (chain.length > 1) keepInView($(".members"), isSameChain ? scrolled : 0);
  }
  if (hadFocus) {
    const same = focused.dataset.key && $(`[data-key="${focused.dataset.key}"]`);
    (same || $(".chosen", panel) || wordsOf(card ?? chosen))?.focus({ preventScroll: true });
  }
  chosen = card;
  history.replaceState(null, "", card ? `#m${card.id}` : location.href.split("#")[0]);
}

function keepInView(members, scrolled) {
  const { offsetTop, offsetHeight } = $(".chosen", members);
  members.scrollTop = Math.min(offsetTop, Math.max(scrolled, offsetTop + offsetHeight - members.clientHeight));
}

const wordsOf = (card) => card.elements[0]?.closest("mark");

function reveal(card) {
  card.elements[0]?.scrollIntoView({ block: "nearest" });
}

function go(card) {
  if (!card) return;
  choose(card);
  if (!panel.contains(document.activeElement)) wordsOf(card)?.focus({ preventScroll: true });
  reveal(card);
}

function step(among, by) {
  const from = among.indexOf(chosen);
  go(among.at(from < 0 ? Math.min(by, 0) : (from + by) % among.length));
}

const KEYS = {
  n: () => step(chains.get(chosen?.chain) ?? [], 1),
  p: () => step(chains.get(chosen?.chain) ?? [], -1),
  j: () => step(cards, 1),
  k: () => step(cards, -1),
  "]": () => $("a[rel=next]")?.click(),
  "[": () => $("a[rel=prev]")?.click(),
  Escape: () => choose(),
};

function activate({ target }) {
  const card = byId.get(Number(target.closest("[data-id]")?.dataset.id));
  if (card) {
    choose(card);
    if (!target.closest("#text") || getComputedStyle(panel).position === "fixed") reveal(card);
  } else if (target.dataset.key) KEYS[target.dataset.key]();
  else if (target.closest("#text") && getSelection().isCollapsed) choose();
}

// The second click of a double click would land on whatever the first has moved there.
document.addEventListener("click", (event) => (event.detail < 2 || event.target.matches("[data-key=n], [data-key=p]")) && activate(event));
document.addEventListener("keydown", (event) => {
  if (event.metaKey || event.ctrlKey !== event.altKey) return; // both are down for AltGr, which some layouts need for [
  if ((event.key === "Enter" || event.key === " ") && event.target.matches("mark")) {
    event.preventDefault();
    activate(event);
  } else KEYS[event.key.length > 1 ? event.key : event.key.toLowerCase()]?.();
});
const follow = () => go(byId.get(Number(location.hash.slice(2))));
addEventListener("hashchange", follow);
layOut();
list();
follow();
