// The Run view: what the run did, its settings, and charts of the training and the prior.

const ZONE_COLOURS = { low: "#3560c4", middle: "#7d8798", high: "#d2762d" };
const WORK = {
  build: "Trained from nothing",
  refit: "Trained again from the former model",
  restage: "Kept the topics, and fitted the stages again",
  update: "Kept the model, and placed the changed documents",
  rollback: "Restored an earlier version",
};
const describeWork = (run) => `${WORK[run.work]}${run.reasons.length ? `: ${run.reasons.join("; ")}` : ""}.`;

const axisOf = (name, more) => ({
  name, nameLocation: "middle", nameGap: 28, splitLine: { lineStyle: { color: "#eef1f6" } },
  axisLine: { show: false }, axisTick: { show: false }, ...more,
});
const plotOf = (lines, xAxis, yAxis, series) => (
  { ...chartOptions(lines), grid: { left: 62, right: 16, top: 20, bottom: 44 }, xAxis, yAxis: { ...yAxis, nameGap: 46 }, series }
);

function showRun(view) {
  const { run, counts } = data, convergence = element("div.chart"), prior = element("div.chart");
  const measured = run.history.filter((round) => round.perplexity !== null);
  const seconds = Object.entries(run.seconds).map(([name, value]) => ({ name, value, text: `${value.toFixed(1)} s` }));
  const statuses = ["ok", "empty", "unknown_terms", "strays"].map((name) => ({ name: spaced(name), value: counts[name] }));
  const settings = Object.entries(run.settings).map(([name, value]) => element("span.chip", `${name} = ${value}`));
  fill(view,
    wide(card("This run", element("p", describeWork(run)), run.warnings.map((text) => element("p.warning", text)), chips(settings))),
    card("Convergence", note(describeTraining(run, measured)), measured.length ? convergence : null),
    card("The prior and its zones", note(describePrior(data.prior)), prior),
    card("Stage times", note(`${seconds.reduce((sum, row) => sum + row.value, 0).toFixed(1)} s, without Spark's start.`), bars(seconds)),
    card("Documents by status", note(`${count(counts.documents)} in all. Strays are counted under their status too.`), bars(statuses)),
  );
  if (measured.length) chartIn(convergence).setOption(convergenceOptions(measured));
  chartIn(prior).setOption(priorOptions(data.prior));
}

function describeTraining(run, measured) {
  if (!run.history.length) return "The rounds of the last training are not on record.";
  const rounds = `${plural(run.history.length, "round")} in version ${run.trainedIn}`;
  if (!measured.length) {
    const state = run.converged ? "had settled" : "had not been seen to settle";
    return `${rounds}, after which perplexity ${state}. A refit holds no documents out, so it has no curve.`;
  }
  return `${rounds}, ${run.converged ? "until perplexity settled" : "which reached the cap before settling"}.`;
}

function convergenceOptions(rounds) {
  const lines = ({ dataIndex }) => {
    const round = rounds[dataIndex];
    return [`Round ${round.number}`, `perplexity ${round.perplexity.toFixed(1)}`, `${plural(round.documents, "document")}, ${round.seconds} s`];
  };
  const points = rounds.map((round) => [round.number, round.perplexity]);
  const range = { scale: true, boundaryGap: ["8%", "8%"], minInterval: 10 ** Math.floor(Math.log10(points[0][1] / 20)) };
  return plotOf(lines, axisOf("round", { min: 1, minInterval: 1 }), axisOf("held-out perplexity", range), [
    { type: "line", data: points, color: ACCENT, symbol: "circle", symbolSize: 6, showAllSymbol: true },
  ]);
}

const describePrior = (prior) => ({
  s_shaped: "Sorted alphas, their fitted cubic (dashed), and the vertices (ringed) on each side of its inflection.",
  no_inflection: "Sorted alphas and their fitted cubic (dashed). It has no inflection, so vertices (ringed) are taken on the whole curve.",
  flat: "All alphas are equal, so every topic is in the middle zone.",
  too_few_topics: "There are too few topics to fit a cubic, so every topic is in the middle zone.",
})[prior.shape];

function priorOptions(prior) {
  const sorted = data.topics.toSorted((a, b) => a.alpha - b.alpha);
  const points = sorted.map((topic, place) => (
    { value: [place + 1, topic.alpha], node: topic.id, itemStyle: { color: ZONE_COLOURS[topic.zone] } }
  ));
  const areas = Object.entries(ZONE_COLOURS).flatMap(([zone, color]) => {
    const first = sorted.findIndex((topic) => topic.zone === zone), last = sorted.findLastIndex((topic) => topic.zone === zone);
    const start = { name: zone, xAxis: first + 0.5, itemStyle: { color, opacity: 0.09 }, label: { color, opacity: 1 } };
    return first < 0 ? [] : [[start, { xAxis: last + 1.5 }]];
  });
  const middle = points.filter((_, place) => sorted[place].zone === "middle").map((point) => point.value);
  const lines = (item) => nodes.has(item.data?.node) ? [nodes.get(item.data.node).label, `alpha ${item.value[1]}`] : null;
  const labels = { showMinLabel: false, showMaxLabel: false };
  const ranks = axisOf("topics by rank", { min: 0.5, max: sorted.length + 0.5, minInterval: 1, splitLine: { show: false }, axisLabel: labels });
  return plotOf(lines, ranks, axisOf("alpha", { min: 0 }), [
    { type: "scatter", data: points, symbolSize: sorted.length > 200 ? 3 : 6, markArea: { silent: true, data: areas } },
    {
      type: "line", data: prior.cubic.map((value, place) => [place + 1, value]), silent: true, symbol: "none",
      lineStyle: { color: "#1d2433", width: 1.2, type: "dashed" },
    },
    {
      type: "scatter", data: prior.cubic.length ? [middle[0], middle.at(-1)] : [], symbolSize: 15, silent: true,
      itemStyle: { color: "transparent", borderColor: "#1d2433", borderWidth: 1.5 },
    },
  ]);
}
