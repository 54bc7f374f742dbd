// The Clusters, Strays and Changes views.

const CLUSTERS_AT_ONCE = 120;
const topicLinks = (ids) => chips(ids.filter((id) => nodes.has(id)).map((id) => nodeLink(nodes.get(id))));

function clusterCard(cluster) {
  const size = `Cluster ${cluster.id} · ${plural(cluster.size, "document")} · ${percent(cluster.size / (root.size || 1))}`;
  return Object.assign(card(
    cluster.label,
    note(size),
    element("p", cluster.terms.join(", ")),
    part("Its topics", topicLinks(cluster.topics)),
    cluster.documents.length ? part("Most typical documents", documentList(cluster.documents)) : null,
  ), { id: `cluster-${cluster.id}` });
}

function showClusters(view, most = CLUSTERS_AT_ONCE) {
  const sorted = data.clusters.toSorted((a, b) => b.size - a.size);
  const more = button(".link.wide", () => showClusters(view, Infinity), `Show all ${count(sorted.length)}`);
  fill(view, sorted.slice(0, most).map(clusterCard), sorted.length > most && more);
}

function openCluster(cluster) {
  showView("clusters");
  if (!named(`cluster-${cluster.id}`)) showClusters(named("view-clusters"), Infinity);
  named(`cluster-${cluster.id}`).scrollIntoView();
}

function showStrays(view) {
  const { strays, documents } = data.counts;
  const row = (stray) => element(
    "li.stray",
    element("span.number", stray.value.toFixed(1)),
    documentName(stray),
    element("span.reason", spaced(stray.reason)),
    words(stray.terms),
  );
  const about = `${plural(strays, "document")} of ${count(documents)} (${percent(strays / documents)}) fit no topic well.`;
  const key = " Each has its score, the reason, and the words that its topics explain worst, less any that only a few documents have.";
  fill(view, strays
    ? card("The strongest strays", note(about, key), element("ol", data.strays.map(row)))
    : card("No strays", note("Every document fits the collection.")));
}

function showChanges(view) {
  const { changes, run } = data;
  if (!changes) {
    fill(view, wide(card(data.version === 1 ? "The first version" : "Changes", note("There is no former version to compare it with."))));
    return;
  }
  const signed = (number) => (number > 0 ? "+" : number < 0 ? "−" : "") + count(Math.abs(number));
  const totals = Object.entries(changes.growth).map(([name, number]) => [name, signed(number)]);
  const meanings = { content: "text or title changed", assignment: "placed elsewhere", weights: "only weights changed" };
  const feed = Object.entries(changes.documents).reverse().map(([name, value]) => ({ name: meanings[name] ?? name, value }));
  const movers = changes.movers.map(([id, number]) => (
    { name: nodeLink(nodes.get(id), ""), value: Math.abs(number), text: signed(number), colour: number > 0 ? "#3f9b7c" : "#c4623f" }
  ));
  const event = (each) => element(
    "li",
    element("div", each.kind !== "cluster" && nodes.has(each.id) ? nodeLink(nodes.get(each.id), ".link") : each.label,
      each.related.length ? element("div.note", `${["split", "new"].includes(each.event) ? "from" : "into"} ${each.related.join("; ")}`) : null),
    element("span.number", `${each.kind} ${each.id}: ${each.event}`),
  );
  const kept = `${count(changes.continued)} topics, groups and clusters keep their ids`;
  fill(view,
    wide(card(`Since version ${changes.parent}`, note(describeWork(run)), element("dl", figures(totals)))),
    card("Documents", note("Rows in this version's change feed."), bars(feed)),
    card("Topics that grew or shrank", movers.length ? [note("In documents."), bars(movers)] : note("None.")),
    wide(card("Ids", note(`${kept}; there ${changes.others === 1 ? "is" : "are"} ${plural(changes.others, "other event")}.`),
      element("ol", changes.events.map(event)))),
  );
}
