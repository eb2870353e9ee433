"""Telling paths from words, and finding the one that names the data."""

import re
from collections.abc import Callable, Container, Iterator
from functools import partial

from geonb.agents.requests.english import DETERMINERS, FUNCTION_WORDS, PREPOSITIONS
from geonb.agents.requests.negation import denial
from geonb.agents.requests.phrases import Vocabulary
from geonb.agents.requests.sentence import (
    NUMBER,
    PATH,
    QUOTED,
    Sentence,
    Token,
    split_words,
    with_numerals_joined,
)

IsSource = Callable[[str], bool]

_CHUNK = re.compile(
    r"""(?<!\w)(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|“([^”\n]+)”|‘([^’\n]+)’)(?!\w)
      | (?P<tag></?[a-z]+(?:\ [a-z]+=[^<>\n]{0,80})?/?>)
      | (?P<bare>(?:(?!->)[^\s,;=<>"“”`→]|(?<=\d),(?=\d))+)
      | ->|[<>=]+|\S""",
    re.VERBOSE | re.IGNORECASE,
)
_FILE = re.compile(r"[^.]*[\w*](?:\.[\w-]+)*\.[a-z][a-z0-9]{1,4}|\w+\.j", re.IGNORECASE)
_NOT_A_PATH = re.compile(
    r"(?:(?:cs)?a?mt|te|tm|xy|yx)(?:/(?:(?:cs)?a?mt|te|tm|xy|yx|tipper|td?em|dc|ves))+|"
    r"(?:rho|res|resistivity|amplitude)a?/phases?|input/output|before/after|"
    r"\.[a-z]+(?:/\.[a-z]+)+|p\d\d?(?:/p\d\d)+|[123]d(?:/[123]d)+|w/o?|h/v|and/or|n/a|"
    r"[\d.]*(?:k?m/s|ft/s|[µμumd]?s/c?m|m?g/l|ohm[./]?m)|"
    r"\d(?:[\d.%/]*[\d.%])?(?:/?(?:[km]?hz|m?s|sec|k?m|deg|dec)|[a-z]{0,3}(?<![/.][a-z]{3}))|"
    r"[/\\]+|[\d.]+[a-z]*-[\d.]+[a-z]*",
    re.IGNORECASE,
)
_LEAD_TO_PATHS = PREPOSITIONS | {"results", "output", "out", "folder", "->", "dir"}
_LABELS = ("folder", "directory", "dir", "called", "named", "variable")
_LONGEST_PROBE = 60  # characters; at four bytes each, still a name that a file system takes

_THEN_A_REMARK = "is|was|has|holds|gives|lists|contains|for"


def _bare(text: str, match: re.Match[str]) -> tuple[int, int]:
    """The extent of a chunk without the punctuation around it."""
    start, end = match.span()
    while start < end and text[start] in "([{'‘":
        start += 1
    while start < end and text[end - 1] in ".:!?)]}'’":
        word = text[start:end]
        opener = {")": "(", "]": "[", "}": "{"}.get(word[-1])
        if word.endswith("/..") or (opener and word.count(opener) >= word.count(word[-1])):
            break
        end -= 1
    return start, end


def _looks_like_path(word: str) -> bool:
    if re.fullmatch(r"\$[^\W\d]\w*", word):
        return True
    return not _NOT_A_PATH.fullmatch(word) and bool(
        "/" in word or "\\" in word or _FILE.fullmatch(word)
    )


def _tokens(text: str, vocabulary: Vocabulary, is_source: IsSource) -> Iterator[Token]:
    previous = ""
    for match in _CHUNK.finditer(text):
        start, end = match.span()
        key = ""
        if match["bare"]:
            start, end = _bare(text, match)
            word = text[start:end]
            parts = word.lower().split("/")
            # A slash also joins words: "xy/yx", "skip this/that".
            are_codes = all(len(part) == 2 and part.isalpha() for part in parts)
            has_rival = text.count("/") + text.count("\\") > word.count("/")
            are_terms = previous not in vocabulary.terms and vocabulary.terms.issuperset(parts)
            is_wording = are_terms or (are_codes and has_rival)
            if _looks_like_path(word) and (
                not is_wording or previous in _LEAD_TO_PATHS or exists(word, is_source)
            ):
                key = PATH
        elif match["tag"]:
            key = "<tag>"
        elif match.lastindex:
            start, end = match.span(match.lastindex)
            word = text[start:end]
            if _looks_like_path(word):
                key = PATH
            elif previous in PREPOSITIONS or not vocabulary.terms.issuperset(word.lower().split()):
                key = QUOTED
        if key:
            yield from split_words(text, match.start(), start)
            yield Token(key, start, end)
            yield from split_words(text, end, match.end())
        else:
            yield from split_words(text, *match.span())
        previous = match[0].lower()


def exists(name: str, is_source: IsSource) -> bool:
    return len(name) <= _LONGEST_PROBE and name.isprintable() and is_source(name)


def _is_distinctive(word: str, before: str, vocabulary: Vocabulary) -> bool:
    """Whether a word can only be a name. Notebooks have variables called `s`, `hz` and `mesh`."""
    if word.isalpha() and (len(word) < 3 or before in DETERMINERS or before[-1:].isdigit()):
        return False
    return (
        bool(re.match(r"\w", word)) and not word.isdigit() and word.lower() not in vocabulary.known
    )


def split_request(text: str, vocabulary: Vocabulary, is_source: IsSource) -> Sentence:
    """Tokens in which each path is one token, so that its words are never read as wording."""
    tokens = list(_tokens(text, vocabulary, is_source))
    words = [_bare(text, match) for match in _CHUNK.finditer(text) if match["bare"]]
    paths = {(token.start, token.end) for token in tokens if token.key == PATH}
    for n, (start, end) in enumerate(words):
        word, before = text[start:end], text[slice(*words[n - 1])].lower() if n else ""
        if (start, end) in paths:
            # An unquoted path with spaces is recognised if it exists.
            extents = [
                (left, right)
                for left, _ in words[max(0, n - 2) : n + 1]
                for _, right in reversed(words[n : n + 3])
            ]
        elif _is_distinctive(word, before, vocabulary):
            extents = [(start, end)]
        else:
            continue
        for left, right in extents:
            if exists(text[left:right], is_source):
                tokens = [token for token in tokens if token.end <= left or token.start >= right]
                tokens.append(Token(PATH, left, right))
                break
    return Sentence(text, with_numerals_joined(sorted(tokens, key=lambda token: token.start)))


def claim(sentence: Sentence, span: range) -> str:
    sentence.used.update(span)
    sentence.keys[span.start : span.stop] = [PATH] * len(span)
    return sentence.quote(span)


def is_coined(sentence: Sentence, index: int) -> bool:
    """Whether the word that starts at `index` is made up, as "edi_2024" and "line18" are."""
    is_whole = index == 0 or not re.match(r"[\w-]", sentence.text[sentence.tokens[index].start - 1])
    word = sentence.quote(sentence.whole_word(index))
    return is_whole and bool(re.fullmatch(r"[^\W_]+(?:_[^\W_]+)+|[a-z]{4,}\d+|[A-Z]\d\d+", word))


def read_absent_source(sentence: Sentence, vocabulary: Vocabulary) -> str | None:
    """A name in the data's place that is no folder or variable here, so the job will say so."""
    for index, key in enumerate(sentence.keys):
        if index in sentence.used or key[0] == "<" or not is_coined(sentence, index):
            continue
        span, before = sentence.whole_word(index), sentence.key(index - 1)
        is_in_place = (
            before in ("on", "in", "of", "for", "from", "folder") or before in vocabulary.terms
        )
        is_setting = (
            sentence.after(span.stop, f"=|:|{NUMBER}") or sentence.key(span[-1]) in vocabulary.terms
        )
        if is_in_place and not is_setting:
            return claim(sentence, span)
    return None


def read_more_paths(sentence: Sentence, first: set[int]) -> tuple[str, ...]:
    """The paths that are listed after the data's, whose tokens are `first`: "a, b and c"."""
    found, at = [], max(first, default=len(sentence.keys)) + 1
    while listed := sentence.after(at, f"(?:, and|,|and|&|\\+) {PATH}"):
        # In "invert a.dat, b.csv has the elevations", the second starts another clause.
        if listed[-1] in sentence.used or sentence.after(listed.stop, _THEN_A_REMARK):
            break
        found.append(claim(sentence, listed[-1:]))
        at = listed.stop
    return tuple(found)


def read_other_paths(
    sentence: Sentence, vocabulary: Vocabulary, is_source: IsSource
) -> tuple[str, ...]:
    """Every path that nothing has claimed, unless it only joins words, as "MT/TEM" does."""
    spans = [range(i, i + 1) for i, key in enumerate(sentence.keys) if key == PATH]
    return tuple(
        claim(sentence, span)
        for span in spans
        if span.start not in sentence.used
        and not denial(sentence, span)
        and (exists(sentence.quote(span), is_source) or not joins_words(sentence, vocabulary, span))
    )


def joins_words(sentence: Sentence, vocabulary: Vocabulary, span: range) -> bool:
    """In "rho/phase curves of a/b", the first slash only joins two words."""
    is_words = vocabulary.known.issuperset(sentence.quote(span).lower().split("/"))
    leads_on = sentence.after(span.stop, f"(?:\\w+ ){{0,9}}(?:of|for|from|in|on) {PATH}")
    is_led_to = sentence.key(span.start - 1) in PREPOSITIONS
    return bool(is_words and leads_on and not is_led_to)


def _unlikeliness(sentence: Sentence, vocabulary: Vocabulary, span: range) -> tuple[bool, bool]:
    return not _looks_like_path(sentence.quote(span)), joins_words(sentence, vocabulary, span)


def read_source(
    sentence: Sentence, vocabulary: Vocabulary, is_source: IsSource, naming: Container[int]
) -> str | None:
    """The first path to data; failing that, a name; failing that, a common word in use."""
    spans = [range(i, i + 1) for i in range(len(sentence.keys)) if i not in sentence.used]
    named = [
        s for s in spans if sentence.key(s.start) in (PATH, QUOTED) and not denial(sentence, s)
    ]
    if named:
        return claim(sentence, min(named, key=partial(_unlikeliness, sentence, vocabulary)))
    for span in spans:
        # A folder may be called "data", but "the data" and "data quality" do not name it.
        before, key, after = (sentence.key(span.start + offset) for offset in (-1, 0, 1))
        is_labelled = before in _LABELS and (
            key not in FUNCTION_WORDS or sentence.ends_clause(span.stop)
        )
        if is_labelled and key[:1].isalnum() and exists(sentence.quote(span), is_source):
            return claim(sentence, span)
        if (
            key.isalpha()
            and key not in FUNCTION_WORDS
            and before not in DETERMINERS
            and (
                before in PREPOSITIONS or (before in vocabulary.terms and span.start not in naming)
            )
            and (sentence.ends_clause(span.stop) or after in FUNCTION_WORDS)
            and exists(sentence.quote(span), is_source)
        ):
            return claim(sentence, span)
    return None
