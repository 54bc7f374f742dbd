"""What counts as markup, and removing it from texts.

Markup is HTML (tags; and comments, scripts and styles, which go with their content), URLs and mail addresses. It is
defined once, by the pieces of pattern below, and applied in two places:

- `without_markup` cleans every text before it is tokenised. It uses Arrow's RE2, which takes linear time on any text.
- `JAVA_HTML_PATTERN` is the same HTML for Spark's `regexp_replace`, which cleans the samples that languages are found
  from before they travel to the driver.
"""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

#: The opening and the closing of what is removed together with its content.
_BLOCKS = (
    ("<!--", "-->"),
    (r"<script(?:\s[^<>]*)?>", r"</script\s*>"),
    (r"<style(?:\s[^<>]*)?>", r"</style\s*>"),
)
_TAG_NAME = r"[a-z][a-z\d:-]*"
#: These tags may stand inside a word, as in `H<sub>2</sub>O`, so they leave no space behind.
_INLINE_TAG_NAME = "(?:b|i|u|em|strong|mark|sub|sup|wbr)"
_VALUED_ATTRIBUTE = r"""[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)"""
#: Only these may go without a value, or "p<n and the bound holds for q>2" would pass for a tag.
_BOOLEAN_ATTRIBUTE = (
    r"\w+-[\w-]+|allowfullscreen|async|checked|controls|defer|disabled|hidden|itemscope|noshade|nowrap|selected"
)
_ATTRIBUTE = rf"(?:\s+(?:{_VALUED_ATTRIBUTE}|{_BOOLEAN_ATTRIBUTE}))"
_TAG_END = r"\s*/?>"
_DECLARATION = r"<(?:!doctype|\?xml)[^<>]*>|<!\[cdata\["

#: RE2 patterns, each with its replacement, in the order in which they are applied.
_HTML_REPLACEMENTS = (
    *((f"(?is){opening}.*?{closing}", " ") for opening, closing in _BLOCKS),
    (f"(?i)</?{_INLINE_TAG_NAME}{_ATTRIBUTE}*{_TAG_END}", ""),
    (rf"(?i)(?:(?:</?{_TAG_NAME}{_ATTRIBUTE}*{_TAG_END}|{_DECLARATION})\s*)+", " "),
)

#: One block, tag or declaration, in Java's dialect. Java's engine backtracks, so two things differ from the above.
#: Attributes repeat possessively (`*+`), or a tag with thousands of them would overflow the stack. And a block that is
#: never closed runs to the end of the text, or each of many openings would search all the rest, in quadratic time.
JAVA_HTML_PATTERN = "(?is)(?=<)(?:{blocks}|{tag}|{declaration})".format(
    blocks="|".join(f"{opening}.*?(?:{closing}|$)" for opening, closing in _BLOCKS),
    tag=f"</?{_TAG_NAME}{_ATTRIBUTE}*+{_TAG_END}",
    declaration=_DECLARATION,
)

_HOST = r"[a-z\d-]+(?:\.[a-z\d-]+)*"
#: Printable ASCII, less the quotes, angle brackets and backslash that end a URL in running text.
_PATH = r"[!#-&(-;=?-\[\]-_a-~]*"
_URL = rf"(?:\b[a-z]{{3,5}}://|\bwww\.){_PATH}"
_MAIL_ADDRESS = rf"(?:mailto:)?[\w.+-]+@{_HOST}\.[a-z]{{2,}}"
#: It needs a path, since "Amazon.com" alone is a name.
_URL_WITHOUT_SCHEME = rf"{_HOST}\.(?:com|org|net|edu|gov)/{_PATH}"
_ADDRESS = f"(?i){_URL}|{_MAIL_ADDRESS}|{_URL_WITHOUT_SCHEME}"

#: An entity may have been escaped several times over, as in `&amp;quot;`.
_ENTITY = re.compile(rb"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)")

#: Quick tests, by which most texts skip the slower patterns.
_MAY_HAVE_MARKUP = r"[<&@]|://|(?i:www)\.|\.(?:com|org|net|edu|gov)\b"
_MAY_HAVE_ENTITY = r"&#?\w+;"


def without_markup(texts: pa.Array) -> pa.Array:
    """Remove HTML, URLs and mail addresses from texts, and turn HTML entities into their characters.

    Args:
        texts: UTF-8 texts, as `large_binary` with no nulls.

    Returns:
        The cleaned texts, in the same order and of the same type.
    """
    may_have_markup = pc.match_substring_regex(texts, _MAY_HAVE_MARKUP)
    if not may_have_markup.true_count:
        return texts
    plain = _without_html(texts.filter(may_have_markup))
    may_have_entity = pc.match_substring_regex(plain, _MAY_HAVE_ENTITY)
    if may_have_entity.true_count:
        unescaped = [_ENTITY.sub(_decode_entity, text) for text in plain.filter(may_have_entity).to_pylist()]
        # Feeds escape their HTML, so tags may show only now.
        plain = pc.replace_with_mask(plain, may_have_entity, _without_html(pa.array(unescaped, texts.type)))
    return pc.replace_with_mask(texts, may_have_markup, pc.replace_substring_regex(plain, _ADDRESS, " "))


def _without_html(texts: pa.Array) -> pa.Array:
    """Remove blocks, tags and declarations, but leave entities."""
    if pc.match_substring(texts, "<").true_count:
        for pattern, replacement in _HTML_REPLACEMENTS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _decode_entity(entity: re.Match[bytes]) -> bytes:
    return html.unescape(f"&{entity[1].decode()}").encode()
