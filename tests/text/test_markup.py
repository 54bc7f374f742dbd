import time

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparktopics.text.markup import JAVA_HTML_PATTERN, without_markup


def words(text):
    return without_markup(pa.array([text], pa.large_binary()))[0].as_py().decode().split()


def words_by_java(spark, text):
    """With the engine that `regexp_replace` uses."""
    return spark._jvm.java.util.regex.Pattern.compile(JAVA_HTML_PATTERN).matcher(text).replaceAll(" ").split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<!DOCTYPE html><DIV class="a>b" id=x hidden>one<br/>two</div>', "one two"),
        ("<script type='t'>\nvar a = '<b>';</script>one<style>p {color: red}</style><!-- note -->", "one"),
        ("<b>W</b>ater is H<sub>2</sub>O", "Water is H2O"),
        ("caf&eacute;&nbsp;&#1103;&#x44F; R&amp;D &amp;quot;x", 'café яя R&D "x'),
        ("&lt;p class=&quot;a&quot;&gt;one&lt;/p&gt;", "one"),
        ("see https://a.org/x?b=1&c=%20 (or WWW.b.de/y), c.com/z/page", "see (or"),
        ("[one](http://a.org/x) two", "[one]( two"),
        ("详见http://a.cn/x.html图书馆", "详见 图书馆"),
        ("write to first.last+tag@mail.example.edu today", "write to today"),
    ],
)
def test_markup_goes_and_its_text_stays(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        "for p<n and the bound k=3 holds when q>2",
        "a <script> tag that never closes, and <!-- neither",
        "AT&T, R&D; x &copy=1 @home Amazon.com and/or",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert words(text) == [word for word in text.split() if word != "<script>"]


@given(st.lists(st.sampled_from([*"<>&;#@/.=\"' ab9\n", "<!--", "-->", "script", "://", "я", "&#xD800;", "&#0;"])))
def test_any_mixture_of_markup_stays_valid_text_and_grows_no_longer(parts):
    assert sum(map(len, words("".join(parts)))) <= len("".join(parts))


@pytest.mark.parametrize(
    "text",
    [
        '<!DOCTYPE html><DIV class="a>b" id=x hidden-at hidden>one<br/>two</div>',
        "<script type='t'>\nvar a = '<b>';</script>one<style>p {color: red}</STYLE ><!-- a <p> note -->",
        "for p<n and the bound k=3 holds when q>2",
    ],
)
def test_java_removes_the_same_html(spark, text):
    assert words_by_java(spark, text) == words(text)


@pytest.mark.parametrize("repeated", ["<!--", "<script>", "<p>", " x=1", " ", """<a x='<a y=\""""])
def test_java_neither_overflows_its_stack_nor_takes_quadratic_time(spark, repeated):
    start = time.perf_counter()
    words_by_java(spark, "<a" + repeated * (300_000 // len(repeated)))
    assert time.perf_counter() - start < 5
