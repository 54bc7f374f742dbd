// The data, and the pieces that every view is made of. Text from the corpus only ever becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (rows) => new Map(rows.map((row) => [row.id, row]));
const nodes = byId(data.nodes), topics = byId(data.topics), clusters = byId(data.clusters);
const root = { id: null, label: "All topics", size: data.counts.ok, children: [] };
const HUES = [222, 16, 162, 268, 38, 192, 338, 96, 245, 0, 135, 300];
const SOFT = "#5d6779", LINE = "#e3e6ec", ACCENT = "#3560c4";
const FONT = getComputedStyle(document.body).fontFamily.replaceAll('"', "'");

for (const node of nodes.values()) node.children = [];
for (const node of [...nodes.values()].sort((a, b) => b.size - a.size)) {
  node.up = nodes.get(node.parent) ?? root;
  node.up.children.push(node);
}
root.children.forEach((node, place) => { node.hue = HUES[place % HUES.length]; });

const ancestry = (node) => (node === root ? [root] : [...ancestry(node.up), node]);
const hueOf = (node) => ancestry(node)[1]?.hue ?? HUES[0];
const colourOf = (node, lightness = 52) =>
  `hsl(${hueOf(node)}, ${topics.get(node.id)?.background ? 0 : 52}%, ${lightness}%)`;

const count = (number) => Math.round(number).toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const named = (id) => document.getElementById(id);

/** `kind` is a tag and classes, as in "p.note". */
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  return fill(made, ...children);
}

function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return parent;
}

const styled = (made, style) => (Object.assign(made.style, style), made);
const button = (kind, onclick, ...children) => Object.assign(element(`button${kind}`, ...children), { onclick });
const note = (...children) => element("p.note", ...children);
const chips = (children) => element("div.chips", children);
const words = (list) => chips(list.map((word) => element("span.chip", word)));
const card = (title, ...children) => element("div.card", element("h2", title), ...children);
const wide = (made) => (made.classList.add("wide"), made);
const part = (title, content) => [element("h3", title), content];
const figures = (pairs) => pairs.map(([name, value]) => element("div", element("dt", name), element("dd", value)));
const dot = (node) => styled(element("span.dot"), { background: colourOf(node) });
const nodeLink = (node, kind = ".chip", ...more) => button(kind, () => openNode(node), dot(node), node.label, more);

/** Each row has a `name` and a `value`; perhaps also a `whole` that stands behind it, a `colour` and a `text`. */
function bars(rows) {
  const longest = Math.max(...rows.map((row) => row.whole ?? row.value)) || 1;
  const bar = (value, background) => styled(element("span"), { width: `${(100 * value) / longest}%`, background });
  return element("div.bars", rows.map((row) => [
    element("span", row.name),
    element("div.track", row.whole ? bar(row.whole, "") : null, row.value ? bar(row.value, row.colour ?? ACCENT) : null),
    element("span.number", row.text ?? count(row.value)),
  ]));
}

function documentName(row) {
  const below = [row.title && row.id, row.excerpt].filter(Boolean).map((text) => element("div.note", text));
  return element("div", element("div", row.title || row.id), below);
}

const documentList = (rows, aside = () => null) =>
  element("ol", rows.map((row) => element("li", documentName(row), element("span.number", aside(row)))));

function chartIn(holder) {
  const chart = echarts.init(holder, null, { renderer: "svg" });
  new ResizeObserver(() => holder.clientWidth && chart.resize()).observe(holder);
  return chart;
}

/** `lines` gives the texts for an item. ECharts would take a string for HTML, so it gets elements. */
const chartOptions = (lines) => ({
  animation: false,
  textStyle: { fontFamily: FONT, color: SOFT },
  tooltip: {
    confine: true,
    borderColor: LINE,
    extraCssText: "max-width: 280px; white-space: normal",
    formatter(item) {
      const [first, ...rest] = lines(item) ?? [];
      return first ? element("div", element("b", first), rest.map((line) => element("div.note", line))) : "";
    },
  },
});
