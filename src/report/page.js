"use strict";

const byName = new Intl.Collator("en", { numeric: true });

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/* Only the rows that are shown stay in the document, which keeps long tables quick. */
function enliven(frame) {
  const table = frame.querySelector("table"), body = table.tBodies[0];
  const all = [...body.rows].map(row => ({
    row,
    text: [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase(),
  }));
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const count = element("span", { role: "status" });
  const more = element("button", { textContent: "Show more" });
  const rest = element("button", { textContent: "Show all" });
  const pager = element("div", { className: "pager" });
  let rows = all, most = Number(frame.dataset.page);

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = rows.filter(({ text }) => words.every(word => text.includes(word)));
    const shown = document.createDocumentFragment();
    body.replaceChildren();
    for (const { row } of matches.slice(0, most)) {
      row.hidden = false;
      shown.append(row);
    }
    count.textContent = `${shown.childElementCount.toLocaleString("en")} of ` +
      `${matches.length.toLocaleString("en")} ${filter.value ? "matching " : ""}rows`;
    more.hidden = rest.hidden = matches.length <= most;
    body.append(shown);
  }

  /* Figures go down, then up, then back to the report's order; names go up first. */
  function sort(head) {
    const isFigure = head.classList.contains("figure");
    const turns = isFigure ? ["descending", "ascending"] : ["ascending", "descending"];
    const order = turns[turns.indexOf(head.ariaSort) + 1] ?? null;
    const sign = order === "ascending" ? 1 : -1;
    const compare = isFigure ? (a, b) => a - b : byName.compare;
    const keyOf = cell => isFigure ? cell.dataset.rank : cell.textContent.trim();
    for (const other of head.parentNode.cells) other.ariaSort = other === head ? order : null;
    rows = !order ? all : all
      .map(entry => [keyOf(entry.row.cells[head.cellIndex]), entry])
      .sort(([a], [b]) => a && b ? sign * compare(a, b) : !a - !b)
      .map(([, entry]) => entry);
    show();
  }

  for (const button of table.tHead.querySelectorAll("button"))
    button.onclick = () => sort(button.parentNode);
  if (all.length <= Math.min(most, 10)) return;
  filter.oninput = show;
  more.onclick = () => { most *= 5; show(); };
  rest.onclick = () => { most = Infinity; show(); };
  pager.append(count, more, rest);
  frame.lastElementChild.before(filter);
  frame.append(pager);
  show();
}

function lightEdges({ target, currentTarget }) {
  const box = target.closest(".box")?.dataset.box;
  for (const edge of currentTarget.querySelectorAll(".edge"))
    edge.classList.toggle("lit", edge.dataset.ends.split(" ").includes(box));
}

document.querySelectorAll(".table").forEach(enliven);
for (const graph of document.querySelectorAll(".graph")) graph.onpointerover = lightEdges;
onbeforeprint = () => document.querySelectorAll("details").forEach(part => { part.open = true; });
