"""The report, in Chromium."""

import json
import re
from contextlib import suppress
from pathlib import Path

from corpora import invented_documents
from nights import copy_library
from playwright.sync_api import expect

import sparktopics
from sparktopics.pipeline import reporting
from sparktopics.report import page as report

HOSTILE = "</script><img src=x onerror=alert(1)><!--{a|b}$data\x1b[2J"
VIEWS = ("Clusters", "Strays", "Changes", "Run", "Topics")


def page_data(library):
    """The JSON that the report carries."""
    return json.loads(re.search(r'type="application/json">(.*?)</script>', Path(library.report).read_text())[1])


def topic_with(library, word):
    return next(topic for topic in library.topics.to_pylist() if word in topic["top_terms"])


def click_in_chart(label, shown, text):
    """Click `label` until `shown` has the `text`, since a chart that is still moving drops or misplaces a click."""
    for _ in range(5):
        label.page.wait_for_timeout(1_000)
        label.first.click(force=True)
        with suppress(AssertionError):
            expect(shown).to_have_text(text, timeout=3_000)
            break
    expect(shown).to_have_text(text)


def test_exploring_by_tree_search_slider_and_map(opened, library):
    page = opened(library.report)
    heading = page.locator("#detail h2")
    terms = page.locator("#terms button")
    trail = page.locator("#trail button")
    sky = topic_with(library, "comet")
    cars = topic_with(library, "汽车")
    group = next(node for node in library.hierarchy.to_pylist() if node["parent_id"] is None)
    word = cars["label"].split(", ")[0]
    click_in_chart(page.locator("#tree text", has_text=group["label"]), trail, ["All topics", group["label"]])
    trail.first.click()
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
    page = opened(library.report, width=375)
    texts = {}
    for name in VIEWS:
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "true")
        texts[name] = page.locator("main").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert "off topic" in texts["Strays"]
    for words in ("held-out perplexity", "middle", "tokenise", "unknown terms"):
        assert words in texts["Run"]
    assert "The first version" in texts["Changes"]


def test_no_text_of_a_document_is_there_unless_it_was_asked_for(library):
    examples = [row for topic in page_data(library)["topics"] for row in topic["documents"]]
    assert len(examples) == 30
    assert {key for row in examples for key in row} == {"id", "value"}
    assert {"title", "excerpt"}.isdisjoint(library.documents.column_names)


def test_corpus_text_stays_text_and_a_later_version_says_what_changed(spark, run, opened, tmp_path, monkeypatch):
    def frame(rows, title):
        rows = [(HOSTILE + row["doc_id"], title, [HOSTILE + word for word in row["text"].split()]) for row in rows]
        return spark.createDataFrame(rows, "doc_id string, name string, words array<string>")

    root = tmp_path / "<b>lib"
    rows = invented_documents(range(2), each=40)
    rows.append({"doc_id": "stray", "text": "one two three four five six"})
    settings = {"tokens_column": "words", "topics": 2, "title_column": "name", "report": {"excerpt": 70}}
    sparktopics.index(frame(rows, HOSTILE), root, **settings)
    sparktopics.label(root, 0, HOSTILE)
    versions = []
    monkeypatch.setattr(
        reporting, "report_page", lambda version: versions.append(version) or report.report_page(version)
    )
    library = sparktopics.index(frame(rows[:1], "Renamed").union(frame(rows[3:], HOSTILE)), root)
    assert library.manifest["work"] == "update"
    assert library.manifest["changes"]["content"] == 1
    assert "\x1b" not in run("show", root).out

    page = opened(library.report)
    for name in VIEWS:
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "true")
        assert name == "Run" or HOSTILE in page.locator("main").inner_text()
    page.locator("#tree").hover()
    page.locator("#tree").hover(position={"x": 50, "y": 50})
    expect(page.locator("#tree b")).to_contain_text("</script>")
    assert page.locator("img").count() == 0
    assert page.locator("h1").inner_text() == "<b>lib"
    data = page_data(library)
    assert data["changes"]["growth"]["documents"] == -2
    assert data["changes"]["events"][0]["event"] == "relabelled"
    assert data["run"]["trainedIn"] == 1
    assert len(data["strays"][0]["excerpt"]) == 70

    whole = len(Path(library.report).read_bytes())
    monkeypatch.setattr(report, "MAX_PAGE_BYTES", whole - 10_000)
    smaller = report.report_page(versions[0])
    (tmp_path / "small.html").write_bytes(smaller)
    assert len(smaller) < whole - 10_000
    expect(opened(tmp_path / "small.html").locator("#terms button").first).to_be_visible()


def test_titles_and_excerpts_come_and_go_without_training(library, themed_file, tmp_path):
    root = copy_library(library, tmp_path / "lib")
    titled = sparktopics.index(themed_file, root, title_column="theme", report={"excerpt": 9})
    example = next(row for topic in page_data(titled)["topics"] for row in topic["documents"])
    assert titled.manifest["work"] == "restage"
    assert example["title"] == example["id"].partition("-")[0]
    assert len(example["excerpt"]) == 9
    bare = sparktopics.index(themed_file, root, title_column="", report={"excerpt": 0})
    assert bare.manifest["work"] == "restage"
    assert bare.documents.column_names == library.documents.column_names
    assert bare.manifest["drift"]["touched"] == 0
