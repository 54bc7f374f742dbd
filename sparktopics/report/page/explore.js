// The Topics view: the tree and the map of topics, which share a search and a chosen node.

const PIXELS_PER_TOPIC = 4500;
const explorer = { mode: "tree", focus: root, chosen: root, found: null, charts: {} };
const isDimmed = (node) => explorer.found && !explorer.found.has(node);

function startExploring() {
  named("search").oninput = () => search(named("search").value);
  for (const mode of ["tree", "map"]) named(`show-${mode}`).onclick = () => redraw({ mode });
  const unplaced = data.topics.filter((topic) => topic.background).map((topic) => nodes.get(topic.id));
  const heading = unplaced.length ? element("span.note", "Across all subjects:") : null;
  fill(named("unplaced"), heading, unplaced.slice(0, 8).map((node) => nodeLink(node)));
  const [largest] = data.topics.map((topic) => nodes.get(topic.id)).sort((a, b) => b.size - a.size);
  showDetail(largest);
  redraw({ chosen: largest });
}

function openNode(node) {
  showView("explore");
  const isInSight = ancestry(node).includes(explorer.focus) && (showsTopics() || node.up.up === explorer.focus);
  redraw({ chosen: node, focus: node.children.length ? node : isInSight ? explorer.focus : node.up });
  showDetail(node);
  if (!node.children.length) named("detail").firstChild.scrollIntoView({ block: "nearest" });
}

function redraw(changes) {
  const { mode, charts } = Object.assign(explorer, changes);
  for (const each of ["tree", "map"]) {
    named(each).hidden = each !== mode;
    named(`show-${each}`).ariaPressed = each === mode;
  }
  if (!charts[mode]) {
    charts[mode] = chartIn(named(mode));
    charts[mode].on("click", (item) => nodes.has(item.data?.node) && openNode(nodes.get(item.data.node)));
  }
  const trail = ancestry(explorer.focus).map((node) => [node !== root && " › ", button("", () => openNode(node), node.label)]);
  const hint = mode === "tree" ? "Area is documents. Click a group to zoom in." : "Alike topics lie close. Scroll to zoom.";
  fill(named("trail"), mode === "tree" && element("span", trail), element("span", hint));
  // The map is merged into its former options, which keeps its zoom.
  charts[mode].setOption(mode === "tree" ? treeOptions() : mapOptions(), { notMerge: mode === "tree" });
}

function nodeLines(item) {
  const node = nodes.get(item.data?.node);
  return node && [node.label, plural(node.size, "document"), node.terms.join(", ")];
}

const chartArea = () => named(explorer.mode).clientWidth * named(explorer.mode).clientHeight;
const topicsIn = (node) => (node.children.length ? node.children.flatMap(topicsIn) : [node]);
/** The tree shows the topics themselves if there is room for their words, and otherwise the next two levels. */
const showsTopics = () => topicsIn(explorer.focus).length * PIXELS_PER_TOPIC < chartArea();

function treeOptions() {
  const area = chartArea(), isDeep = showsTopics();
  const tile = (node, place, depth) => {
    const children = depth === 0 || isDeep ? node.children.filter((child) => child.size) : [];
    const isChosen = ancestry(explorer.chosen).includes(node) && !children.length, isDim = isDimmed(node);
    const colour = isDim ? "#f1f3f6" : colourOf(node, isChosen ? 33 : 79 + 5 * (place % 3));
    const pixels = (area * node.size) / explorer.focus.size;
    const frame = depth
      ? { borderColor: "#fff", gapWidth: 1 }
      : { borderColor: isDim ? LINE : colourOf(node, 42), borderWidth: 2, gapWidth: 2, borderRadius: 5 };
    return {
      node: node.id,
      value: node.size,
      children: children.map((child, number) => tile(child, depth ? place : number, depth + 1)),
      itemStyle: children.length ? frame : { color: colour },
      label: {
        show: pixels > PIXELS_PER_TOPIC / 3,
        color: isDim ? "#9aa2b1" : isChosen ? "#fff" : colourOf(node, 17),
        fontSize: Math.round(Math.min(Math.max(Math.sqrt(pixels) / 8.5, 11), 16)),
      },
      upperLabel: { show: children.length > 0 && !depth, color: isDim ? SOFT : "#fff" },
    };
  };
  const label = (item) => nodes.get(item.data.node)?.label ?? "";
  return {
    ...chartOptions(nodeLines),
    series: {
      type: "treemap", left: 0, right: 0, top: 0, bottom: 0, squareRatio: 1.1,
      roam: false, nodeClick: false, breadcrumb: { show: false }, visibleMin: 0,
      data: explorer.focus.children.filter((node) => node.size).map((node, place) => tile(node, place, 0)),
      levels: [{ itemStyle: { gapWidth: 5, borderColor: "#fff" }, upperLabel: { show: false } }],
      label: {
        position: "insideTopLeft", padding: 4, lineHeight: 17, ellipsis: "…", truncateMinChar: 3,
        formatter: (item) => label(item).replaceAll(", ", "\n"),
      },
      upperLabel: { height: 24, padding: [0, 5], fontSize: 12.5, fontWeight: 600, formatter: label },
      emphasis: { upperLabel: { formatter: label } },
    },
  };
}

function mapOptions() {
  const used = data.topics.filter((topic) => topic.share > 0).sort((a, b) => b.share - a.share);
  const area = 0.22 * chartArea();
  const axis = { show: false, min: (extent) => extent.min - 0.15, max: (extent) => extent.max + 0.15 };
  const bubble = (topic) => {
    const node = nodes.get(topic.id), isChosen = node === explorer.chosen;
    return {
      node: node.id,
      value: [topic.x, topic.y],
      symbolSize: Math.min(Math.max(Math.sqrt(area * topic.share), 5), 90),
      itemStyle: {
        color: colourOf(node, 66), opacity: isDimmed(node) ? 0.12 : 0.85,
        borderColor: isChosen ? "#1d2433" : "#fff", borderWidth: isChosen ? 2.5 : 1,
      },
      label: { show: !isDimmed(node) },
    };
  };
  return {
    ...chartOptions(nodeLines),
    grid: { left: 16, right: 16, top: 8, bottom: 8 },
    xAxis: axis,
    yAxis: axis,
    dataZoom: [{ xAxisIndex: 0 }, { yAxisIndex: 0 }].map((each) => ({ ...each, type: "inside", filterMode: "none" })),
    series: {
      type: "scatter",
      data: used.map(bubble),
      label: {
        color: "#1d2433", fontSize: 11.5, opacity: 1, textBorderColor: "#ffffffb0", textBorderWidth: 2.5,
        width: 110, overflow: "truncate", formatter: (item) => nodes.get(item.data.node).label.split(", ")[0],
      },
      labelLayout: { hideOverlap: true },
    },
  };
}
