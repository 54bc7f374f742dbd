"""Taking HTML, URLs and mail addresses out of texts. The patterns are RE2's, which takes linear time on any text."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

_SIGN = r"[<&@]|://|(?i:www)\.|\.(?:com|org|net|edu|gov)\b"
_BLOCKS = (r"(?s)<!--.*?-->", *(rf"(?is)<{name}(?:\s[^<>]*)?>.*?</{name}\s*>" for name in ("script", "style")))
#: Nearly every attribute must have a value, or "p<n and the bound holds for q>2" would pass for a tag.
_ATTRIBUTE = r"""\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)"""
_SWITCH = (
    r"\s+(?:allowfullscreen|async|checked|controls|defer|disabled|hidden|itemscope|noshade|nowrap|selected|\w+-[\w-]+)"
)
_REST_OF_TAG = rf"(?:{_ATTRIBUTE}|{_SWITCH})*\s*/?>"
_WITHIN_A_WORD = rf"(?i)</?(?:b|i|u|em|strong|mark|sub|sup|wbr){_REST_OF_TAG}"
_TAGS = rf"(?i)(?:(?:</?[a-z][a-z\d:-]*{_REST_OF_TAG}|<(?:!doctype|\?xml)[^<>]*>|<!\[cdata\[)\s*)+"
_HOST, _PATH = r"[a-z\d-]+(?:\.[a-z\d-]+)", r"[!#-&(-;=?-\[\]-_a-~]*"
_ADDRESS = (
    rf"(?i)(?:\b[a-z]{{3,5}}://|\bwww\.){_PATH}|(?:mailto:)?[\w.+-]+@{_HOST}*\.[a-z]{{2,}}"
    rf"|{_HOST}*\.(?:com|org|net|edu|gov)/{_PATH}"
)
_ENTITY = re.compile(rb"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)")


def without_markup(texts: pa.Array) -> pa.Array:
    """Both are large_binary, with no nulls."""
    has_sign = pc.match_substring_regex(texts, _SIGN)
    if not has_sign.true_count:
        return texts
    plain = _without_tags(texts.filter(has_sign))
    if (has_entity := pc.match_substring_regex(plain, r"&#?\w+;")).true_count:
        unescaped = [_ENTITY.sub(_character, text) for text in plain.filter(has_entity).to_pylist()]
        # Feeds escape their HTML, so tags may show only now.
        plain = pc.replace_with_mask(plain, has_entity, _without_tags(pa.array(unescaped, texts.type)))
    return pc.replace_with_mask(texts, has_sign, pc.replace_substring_regex(plain, _ADDRESS, " "))


def _without_tags(texts: pa.Array) -> pa.Array:
    if pc.match_substring(texts, "<").true_count:
        for pattern in (*_BLOCKS, _WITHIN_A_WORD, _TAGS):
            texts = pc.replace_substring_regex(texts, pattern, "" if pattern is _WITHIN_A_WORD else " ")
    return texts


def _character(entity: re.Match[bytes]) -> bytes:
    return html.unescape(f"&{entity[1].decode()}").encode()
