// Starts the page: fills in the header, and draws each view when it is first shown.

const VIEWS = { explore: startExploring, clusters: showClusters, strays: showStrays, changes: showChanges, run: showRun };
const drawn = new Set();

function showView(name) {
  for (const each of Object.keys(VIEWS)) named(`view-${each}`).hidden = each !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}`;
  if (!drawn.has(name)) {
    drawn.add(name);
    VIEWS[name](named(`view-${name}`));
  }
  if ((location.hash || "#explore") !== `#${name}`) location.hash = name;
}

document.title = `${data.name}: topics`;
fill(named("name"), data.name);
fill(named("version"), `Version ${data.version} · ${data.created.replace("T", " ").slice(0, 16)} UTC · sparktopics ${data.release}`);
fill(named("totals"), figures([
  ["documents", data.counts.documents], ["topics", topics.size], ["clusters", clusters.size],
  ["strays", data.counts.strays], ["terms", data.counts.terms],
].map(([name, number]) => [name, count(number)])));

window.onhashchange = () => showView(Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "explore");
window.onhashchange();
