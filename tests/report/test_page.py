import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from corpora import invented_documents, topics_of
from playwright.sync_api import expect

import sparktopics
from sparktopics.pipeline import reporting
from sparktopics.report import page as report
from sparktopics.report.relevance import relevant_counts
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.topics.topic_map import positions
from sparktopics.topics.vocabulary import Vocabulary

HOSTILE = "</script><img src=x onerror=alert(1)><!--{a|b}$data\x1b[2J"
VIEWS = ("Clusters", "Strays", "Changes", "Run", "Topics")


def data_of(library):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', Path(library.report).read_text())[1])


def topic_with(library, word):
    return next(topic for topic in library.topics.to_pylist() if word in topic["top_terms"])


def click_in_chart(label, shown, text):
    """Until `shown` has the `text`. A chart that is still moving drops or misplaces a click, and does not say so."""
    for _ in range(5):
        label.page.wait_for_timeout(1_000)
        label.first.click(force=True)
        with suppress(AssertionError):
            expect(shown).to_have_text(text, timeout=3_000)
            break
    expect(shown).to_have_text(text)


def test_exploring_by_tree_search_slider_and_map(opened, library):
    page, sky, cars = opened(library.report), topic_with(library, "comet"), topic_with(library, "汽车")
    heading, terms = page.locator("#detail h2"), page.locator("#terms button")
    group = next(node for node in library.hierarchy.to_pylist() if node["parent_id"] is None)
    trail, word = page.locator("#trail button"), cars["label"].split(", ")[0]
    click_in_chart(page.locator("#tree text", has_text=group["label"]), trail, ["All topics", group["label"]])
    page.locator("#trail button").first.click()
    click_in_chart(page.locator("#tree text").get_by_text(word, exact=True), heading, cars["label"])

    page.get_by_label("Search for a word").fill("COMETS")
    expect(page.locator("#matches button")).to_have_text([sky["label"]])
    page.locator("#matches button").click()
    expect(page.locator("#detail li").first).to_contain_text("sky-")
    page.get_by_label("Relevance").fill("1")
    assert terms.all_inner_texts()[:3] == sky["top_terms"][:3]
    page.get_by_label("Relevance").fill("0")
    assert set(terms.all_inner_texts()[-4:]) == {"report", "study", "results", "measured"}

    page.get_by_label("Search for a word").fill("")
    page.get_by_role("button", name="Map").click()
    click_in_chart(page.locator("#map text").get_by_text(word, exact=True), heading, cars["label"])
    page.locator("#detail .link").click()
    expect(page.locator("#view-clusters .card")).to_have_count(6)


def test_every_view_fits_a_phone_and_shows_its_facts(opened, library):
    page, texts = opened(library.report, width=375), {}
    for name in VIEWS:
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "true")
        texts[name] = page.locator("main").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert "off topic" in texts["Strays"]
    assert all(words in texts["Run"] for words in ("held-out perplexity", "middle", "tokenise", "unknown terms"))
    assert "The first version" in texts["Changes"]


def test_no_text_of_a_document_is_there_unless_it_was_asked_for(library):
    examples = [row for topic in data_of(library)["topics"] for row in topic["documents"]]
    assert ({key for row in examples for key in row}, len(examples)) == ({"id", "value"}, 30)
    assert {"title", "excerpt"}.isdisjoint(library.documents.column_names)


def test_corpus_text_stays_text_and_a_later_version_says_what_changed(spark, run, opened, tmp_path, monkeypatch):
    def frame(rows, title):
        rows = [(HOSTILE + row["doc_id"], title, [HOSTILE + word for word in row["text"].split()]) for row in rows]
        return spark.createDataFrame(rows, "doc_id string, name string, words array<string>")

    rows, root = invented_documents(range(2), each=40), tmp_path / "<b>lib"
    rows.append({"doc_id": "stray", "text": "one two three four five six"})
    settings = {"tokens_column": "words", "topics": 2, "title_column": "name", "report": {"excerpt": 70}}
    sparktopics.index(frame(rows, HOSTILE), root, **settings)
    sparktopics.label(root, 0, HOSTILE)
    versions = []
    monkeypatch.setattr(
        reporting, "report_page", lambda version: versions.append(version) or report.report_page(version)
    )
    library = sparktopics.index(frame(rows[:1], "Renamed").union(frame(rows[3:], HOSTILE)), root)
    assert (library.manifest["work"], library.manifest["changes"]["content"]) == ("update", 1)
    assert "\x1b" not in run("show", root)[1]

    page = opened(library.report)
    for name in VIEWS:
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "true")
        assert name == "Run" or HOSTILE in page.locator("main").inner_text()
    page.locator("#tree").hover()
    page.locator("#tree").hover(position={"x": 50, "y": 50})
    expect(page.locator("#tree b")).to_contain_text("</script>")
    assert (page.locator("img").count(), page.locator("h1").inner_text()) == (0, "<b>lib")
    data = data_of(library)
    assert (data["changes"]["growth"]["documents"], data["changes"]["events"][0]["event"]) == (-2, "relabelled")
    assert (data["run"]["trainedIn"], len(data["strays"][0]["excerpt"])) == (1, 70)

    whole = len(Path(library.report).read_bytes())
    monkeypatch.setattr(report, "MOST_BYTES", whole - 10_000)
    (tmp_path / "small.html").write_bytes(smaller := report.report_page(versions[0]))
    assert len(smaller) < whole - 10_000
    expect(opened(tmp_path / "small.html").locator("#terms button").first).to_be_visible()


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_the_terms_that_travel_hold_the_best_for_any_relevance(weight):
    counts = np.random.default_rng(0).gamma(0.3, 40, (200, 4)) + 0.5
    names, totals = list(map(str, range(200))), counts.sum(1)
    kept = relevant_counts(topics_of(counts), Vocabulary(names, names, totals, totals, [], 1), 5, 0).to_dense(200)
    best = np.argsort(
        -weight * np.log(counts / counts.sum(0)) - (1 - weight) * np.log(counts / totals[:, None]), axis=0
    )[:5]
    assert (np.take_along_axis(kept.T, best, 0).all(), np.count_nonzero(kept) < 100) == (True, True)


def test_the_map_keeps_families_together_whatever_the_tree_says():
    family = np.arange(40) % 4
    alike = (
        np.where(family == family[:, None], 0.6, 0.1) * (1 - np.eye(40))
        + np.random.default_rng(0).random((40, 40)) / 20
    )
    plane = positions(alike.astype(np.float32), Tree(np.arange(40, dtype=np.int32)[:, None], np.zeros(40, bool)))
    distances = np.linalg.norm(plane - plane[:, None], axis=2) + 9 * np.eye(40)
    assert ((family[distances.argmin(1)] == family).mean() >= 0.9, np.abs(plane).max()) == (True, pytest.approx(1))


def test_titles_and_excerpts_come_and_go_without_training(library, themed_file, tmp_path):
    root = shutil.copytree(str(library.root), tmp_path / "lib")
    titled = sparktopics.index(themed_file, root, title_column="theme", report={"excerpt": 9})
    example = next(row for topic in data_of(titled)["topics"] for row in topic["documents"])
    assert (example["title"], len(example["excerpt"])) == (example["id"].partition("-")[0], 9)
    bare = sparktopics.index(themed_file, root, title_column="", report={"excerpt": 0})
    assert [each.manifest["work"] for each in (titled, bare)] == ["restage"] * 2
    assert (bare.documents.column_names, bare.manifest["drift"]["touched"]) == (library.documents.column_names, 0)
