// The search box, which finds the topics of a word.

const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("ё", "е").trim();
let foldedTerms = null;

/** The term itself; failing that, those that contain the word; failing that, those that it is a longer form of. */
function termsFor(word) {
  foldedTerms ??= data.terms.map(fold);
  const tests = [
    (term) => term === word,
    (term) => term.includes(word),
    (term) => term.length >= Math.max(word.length - 3, 2 * word.length / 3) && word.startsWith(term.slice(0, Math.max(term.length - 1, 3))),
  ];
  const found = tests.map((test) => foldedTerms.flatMap((term, number) => (test(term) ? [number] : [])));
  return new Set(found.find((numbers) => numbers.length));
}

function search(typed) {
  named("search").value = typed;
  const query = fold(typed), parts = query.split(/[\s,]+/).filter(Boolean), wanted = parts.map(termsFor);
  const uses = (topic, terms) => topic.terms.reduce((sum, [term, tokens]) => sum + (terms.has(term) ? tokens : 0), 0);
  const weighed = parts.length ? data.topics.map((topic) => (
    { node: nodes.get(topic.id), tokens: Math.min(...wanted.map((terms) => uses(topic, terms))) }
  )) : [];
  const isNamed = (node) => parts.length && fold(node.label).includes(query);
  const hits = weighed.filter((hit) => hit.tokens > 0 || isNamed(hit.node)).sort((a, b) => b.tokens - a.tokens);
  const groups = data.nodes.filter((node) => node.children.length && node.source !== "terms" && isNamed(node));
  const found = [...hits.map((hit) => hit.node), ...groups];
  const summary = found.length ? plural(hits.length, "topic") : "No topic has that word.";
  fill(named("matches"), parts.length ? [element("span.note", summary), found.slice(0, 8).map((node) => nodeLink(node))] : []);
  redraw({ found: parts.length ? new Set(found.flatMap(ancestry)) : null });
}
