// The Topics view's side panel, which describes the chosen topic or node.

const SHOWN_TERMS = 15;
let relevance = 0.6;

function showDetail(node) {
  const heading = [element("h2", node.label), node !== root && note(standing(node))];
  fill(named("detail"), heading, topics.has(node.id) ? topicDetail(node) : groupDetail(node));
}

function standing(node) {
  const kind = topics.get(node.id)?.background ? "Background topic" : topics.has(node.id) ? "Topic" : "Group";
  const source = { curated: "a curated label", expert: "an expert label" }[node.source];
  return [`${kind} ${node.id}`, node.up !== root && `in ${node.up.label}`, source].filter(Boolean).join(" · ");
}

function groupDetail(node) {
  const rows = node.children.slice(0, 200).map((child) => (
    { name: nodeLink(child, ""), value: child.size, colour: colourOf(child) }
  ));
  return [
    node === root && note("Choose a topic in the tree, on the map or below."),
    part(`${plural(node.size, "document")} in ${plural(node.children.length, "part")}`, bars(rows)),
    node.terms?.length ? part("Top terms", words(node.terms)) : null,
  ];
}

function topicDetail(node) {
  const topic = topics.get(node.id), cluster = clusters.get(topic.cluster);
  const facts = figures([
    ["documents", count(node.size)],
    ["of all words", percent(topic.share)],
    ["coherence", topic.coherence?.toFixed(2) ?? "none"],
    ["zone", topic.zone],
  ]);
  return [
    element("dl", facts),
    topic.terms.length ? part("Terms", termChart(topic, node)) : note("No words fall to this topic."),
    topic.documents.length ? part("Most typical documents", documentList(topic.documents, (row) => percent(row.value))) : null,
    cluster && part("Mostly in the cluster", button(".link", () => openCluster(cluster), cluster.label)),
    topic.near.length ? part("Related topics", chips(topic.near.map((id) => nodeLink(nodes.get(id))))) : null,
  ];
}

/** Relevance as in Sievert and Shirley's LDAvis: ln p(w | k) - (1 - lambda) ln p(w), less a constant. */
function termChart(topic, node) {
  const holder = Object.assign(element("div"), { id: "terms" }), shown = element("span.number");
  const draw = () => {
    const score = ([term, tokens]) => Math.log(tokens) - (1 - relevance) * Math.log(data.termTokens[term]);
    const best = topic.terms.toSorted((a, b) => score(b) - score(a)).slice(0, SHOWN_TERMS);
    fill(shown, `λ ${relevance.toFixed(1)}`);
    fill(holder, bars(best.map(([term, tokens]) => ({
      name: button("", () => search(data.terms[term]), data.terms[term]),
      value: tokens,
      whole: Math.max(tokens, data.termTokens[term]),
      colour: colourOf(node),
    }))));
  };
  const slider = Object.assign(element("input"), { type: "range", min: 0, max: 1, step: 0.1, ariaLabel: "Relevance" });
  Object.assign(slider, { value: relevance, oninput: () => { relevance = slider.valueAsNumber; draw(); } });
  draw();
  const key = element("div.note", "Uses in this topic, with those in the whole collection in grey.");
  return [element("div.slider", "distinctive", slider, "frequent", shown), holder, styled(key, { marginTop: "6px" })];
}
