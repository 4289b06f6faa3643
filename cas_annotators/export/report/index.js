const ROWS = 50;
const VIEWS = {
  "Rebuilt terms and chains": (finding) => finding.sort !== "mention",
  "Rebuilt terms": (finding) => finding.sort === "reading",
  Chains: (finding) => finding.sort === "chain",
  Overruled: (finding) => finding.looks.includes("overruled"),
  "All mentions": (finding) => finding.sort !== "chain",
};
const KINDS = { reading: "Rebuilt term", chain: "Chain", mention: "Mention" };
const compare = new Intl.Collator("en", { numeric: true, sensitivity: "base" }).compare;
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const number = (value) => value.toLocaleString("en");

const findings = data.findings.map(([sort, term, detail, concept, names, relative]) => {
  const looks = names ? names.split(" ") : [];
  const status = looks.map((look) => lookName(look, relative)).join(", ") || "affirmed";
  const finding = { sort, term, detail, concept, looks, relative, status, kind: KINDS[sort] };
  finding.views = Object.values(VIEWS).reduce((bits, shows, place) => bits | (shows(finding) << place), 0);
  return finding;
});
const notes = data.notes.map(([name, link, counts, records]) => ({ name, link, counts, records: JSON.parse(records) }));

// A batch has up to millions of records, so they are columns of numbers, and a table is a list of their places.
const total = notes.reduce((sum, note) => sum + note.records.length / 3, 0);
const [noteOf, idOf, findingOf, percentOf] = [0, 1, 2, 3].map(() => new Int32Array(total));
let filled = 0;
notes.forEach(({ records }, note) => {
  for (let at = 0; at < records.length; at += 3, filled++) {
    noteOf[filled] = note;
    idOf[filled] = records[at];
    findingOf[filled] = records[at + 1];
    percentOf[filled] = records[at + 2];
  }
});

// Kept in the history entry, so that Back returns to the same rows; not in the address, which browsers store.
const state = history.state ?? { search: "", view: 0, findings: { first: 0 }, files: { first: 0 } };
const remember = () => history.replaceState(state, "");

class Table {
  // `keys` gives, for a column, a function from a place to a number to sort by; NaN comes last either way.
  constructor(id, keys, cells) {
    Object.assign(this, { element: $(`#${id}`), state: state[id], keys, cells });
    this.pager = this.element.parentElement.nextElementSibling;
    this.headings = [...this.element.querySelectorAll("th")];
    this.headings.forEach((heading, column) => {
      heading.onclick = () => this.sortBy(column, this.state.column === column ? -this.state.direction : 1);
    });
    [this.earlier, this.later] = this.pager.querySelectorAll("button");
    this.earlier.onclick = () => this.turn(-ROWS);
    this.later.onclick = () => this.turn(ROWS);
  }

  sortBy(column, direction) {
    Object.assign(this.state, { column, direction, first: 0 });
    this.show(this.places);
  }

  turn(rows) {
    this.state.first += rows;
    this.draw();
    this.element.scrollIntoView();
  }

  show(places) {
    const { column, direction } = this.state;
    this.places = places;
    if (direction && places.length) {
      const key = this.keys(column, places);
      const values = new Float64Array(places.reduce((most, place) => Math.max(most, place)) + 1);
      for (const place of places) values[place] = direction * key(place);
      for (const place of places) if (Number.isNaN(values[place])) values[place] = Number.MAX_VALUE;
      places.sort((one, other) => values[one] - values[other] || one - other);
    }
    this.headings.forEach((heading, place) => {
      heading.ariaSort = place !== column ? null : direction > 0 ? "ascending" : "descending";
    });
    this.draw();
  }

  draw() {
    const { length } = this.places;
    const first = (this.state.first = this.state.first < length ? this.state.first : 0);
    const shown = this.places.slice(first, first + ROWS);
    const rows = shown.map((place) => make("tr", "", ...this.cells(place).map((cell) => make("td", "", ...[cell].flat()))));
    $("tbody", this.element).replaceChildren(...rows);
    const range = `${number(first + 1)} to ${number(first + shown.length)} of ${number(length)}`;
    $("span", this.pager).textContent = length ? range : "Nothing found.";
    this.earlier.disabled = !first;
    this.later.disabled = first + ROWS >= length;
    this.earlier.hidden = this.later.hidden = length <= ROWS;
    remember();
  }
}

// Sorts by a text of each place, comparing each distinct text once. Empty ones come last.
function alphabetical(places, textOf) {
  const ranks = new Map([...new Set(places.map(textOf))].sort(compare).map((text, rank) => [text, text ? rank : NaN]));
  return (place) => ranks.get(textOf(place));
}

const link = (text, href) => Object.assign(make("a", "", text), { href });

const findingTable = new Table(
  "findings",
  (column, places) => {
    const name = ["term", "kind", "concept", "status"][column];
    if (column === 4) return (place) => (percentOf[place] < 0 ? NaN : percentOf[place]);
    return alphabetical(places, (place) => (name ? findings[findingOf[place]][name] : notes[noteOf[place]].name));
  },
  (place) => {
    const finding = findings[findingOf[place]];
    const note = notes[noteOf[place]];
    return [
      [link(finding.term, `${note.link}#m${idOf[place]}`), make("small", "", finding.detail)],
      finding.kind,
      finding.concept,
      finding.looks.length ? badges(finding.looks, finding.relative) : finding.status,
      percentOf[place] < 0 ? "" : (percentOf[place] / 100).toFixed(2),
      note.name,
    ];
  },
);
const fileTable = new Table(
  "files",
  (column, places) => (column ? (place) => notes[place].counts[column - 1] : alphabetical(places, (place) => notes[place].name)),
  (place) => [link(notes[place].name, notes[place].link), ...notes[place].counts.map(number)],
);

// For each item, a bit for each of the words that it holds.
function holding(items, words, textOf) {
  return Int32Array.from(items, (item) => {
    if (words.length) item.searched ??= plain(textOf(item));
    return words.reduce((bits, word, place) => bits | (item.searched.includes(word) << place), 0);
  });
}

function search() {
  const words = plain(state.search).split(/\s+/).filter(Boolean).slice(0, 30);
  const all = 2 ** words.length - 1;
  const inFinding = holding(findings, words, ({ term, detail, concept, status }) => `${term} ${detail} ${concept} ${status}`);
  const inName = holding(notes, words, (note) => note.name);
  const hits = new Int32Array(2 ** viewButtons.length);
  const matching = inName.map((bits) => bits === all);
  const places = [];
  for (let place = 0; place < total; place++) {
    if ((inFinding[findingOf[place]] | inName[noteOf[place]]) !== all) continue;
    const { views } = findings[findingOf[place]];
    hits[views]++;
    matching[noteOf[place]] = 1;
    if (views & (1 << state.view)) places.push(place);
  }
  viewButtons.forEach((button, view) => {
    $("small", button).textContent = number(hits.reduce((sum, count, views) => sum + count * ((views >> view) & 1), 0));
    button.ariaPressed = view === state.view;
  });
  findingTable.show(places);
  fileTable.show([...notes.keys()].filter((place) => matching[place]));
}

function change(values) {
  Object.assign(state, values);
  state.findings.first = state.files.first = 0;
  search();
}

const viewButtons = Object.keys(VIEWS).map((name, view) =>
  Object.assign(make("button", "", `${name} `, make("small")), { onclick: () => change({ view }) }),
);
$("#views").append(...viewButtons);
$("#search").value = state.search;
$("#search").oninput = (event) => change({ search: event.target.value });
$("#least").onclick = () => findingTable.sortBy(4, 1);
search();
