// The address holds the whole state, as in #open-v1-pair-video?recognition=group.ascending.
// Controls only change the address, and `show` follows it, so Back and Forward need nothing more.
const PARTS = ["edition", "split", "tier"];
const OPPOSITE = { ascending: "descending", descending: "ascending" };
const pageTitle = document.title;
const views = [...document.querySelectorAll(".view")];
const boards = views.filter((view) => view.classList.contains("board"));
const chooser = document.getElementById("chooser");
const rankedRows = new Map(
  [...document.querySelectorAll("table.sortable")].map((table) => [table, [...table.tBodies[0].rows]]),
);
let shown = null;

function readAddress() {
  const [id, query] = location.hash.slice(1).split("?");
  return { id, sorting: new URLSearchParams(query) };
}

function show() {
  const { id, sorting } = readAddress();
  const target = document.getElementById(id || "overview");
  const found = target?.closest(".view");
  const view = found ?? views[0];
  document.getElementById("lost").hidden = Boolean(found);
  for (const other of views) other.hidden = other !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view.id}` ? "page" : null;
  }
  document.title = `${view.dataset.title} – ${pageTitle}`;
  fillChooser(boards.includes(view) ? view : null);
  for (const table of view.querySelectorAll("table.sortable")) {
    sortTable(table, sorting.get(table.dataset.kind) ?? "");
  }
  if (found && target !== view) target.scrollIntoView();
  else if (view !== shown) scrollTo(0, 0);
  shown = view;
}

// Each list offers only what goes with the choices to its left.
function fillChooser(board) {
  let offered = boards;
  for (const part of PARTS) {
    const values = new Set(offered.map((other) => other.dataset[part]));
    const select = chooser.elements[part];
    select.replaceChildren(...[...values].map((value) => new Option(value, value)));
    if (!board) select.prepend(new Option(part === PARTS[0] ? "choose…" : "–", ""));
    select.value = board?.dataset[part] ?? "";
    select.disabled = values.size === 0;
    offered = offered.filter((other) => other.dataset[part] === board?.dataset[part]);
  }
}

// The choices are kept from left to right, as far as some board has them.
function chosenBoard() {
  let fitting = boards;
  for (const part of PARTS) {
    const narrower = fitting.filter((board) => board.dataset[part] === chooser.elements[part].value);
    if (narrower.length) fitting = narrower;
  }
  return fitting[0];
}

function sortTable(table, sorting) {
  const headings = [...table.tHead.rows[0].cells];
  const [, key, order] = sorting.match(/^(.*)\.(ascending|descending)$/) ?? [];
  const column = headings.findIndex((heading) => heading.dataset.key === key);
  headings.forEach((heading, index) => (heading.ariaSort = index === column ? order : null));
  const rows = [...rankedRows.get(table)];
  if (column >= 0) {
    const isText = headings[column].classList.contains("text");
    const sign = order === "ascending" ? 1 : -1;
    rows.sort((first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[column].dataset.value);
      // Absent scores go last in either order.
      if (a === "" || b === "") return (a === "") - (b === "");
      return sign * (isText ? a.localeCompare(b) : a - b);
    });
  }
  table.tBodies[0].append(...rows);
}

function sortBy(heading) {
  const { sorting } = readAddress();
  const order = OPPOSITE[heading.ariaSort] ?? heading.dataset.first;
  sorting.set(heading.closest("table").dataset.kind, `${heading.dataset.key}.${order}`);
  location.hash = `${shown.id}?${sorting}`;
}

for (const heading of document.querySelectorAll("table.sortable thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
chooser.addEventListener("change", () => (location.hash = chosenBoard().id));
chooser.hidden = boards.length === 0;
addEventListener("hashchange", show);
show();
