"""Comparisons of words."""

import unicodedata
from collections import Counter

from .javascript import pattern, trim

PUNCTUATION = pattern(r"(?<![\p{L}\p{N}])[-.](?=\d)|(?<=\d)[-.,:/](?=\d)|[#%]|(\p{P})")
UNSPACED = pattern(r"[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]")
SPACE = pattern(r"\s+")


def fold(text):
    return unicodedata.normalize("NFKC", text).lower()


def canonical(text):
    """Ignores case, spacing, a leading article and the punctuation of sentences, but not what changes a value."""
    bare = PUNCTUATION.sub(lambda found: " " if found[1] else found[0], fold(text))
    return pattern("^(?:a|an|the) ").sub("", SPACE.sub(" ", trim(bare) or trim(fold(text))))


def words_of(text):
    """Scripts that write no spaces count a character as a word."""
    return [word for word in SPACE.split(UNSPACED.sub(r" \g<0> ", text)) if word]


def exact(answer, reference):
    return canonical(answer) == canonical(reference)


def contains(answer, reference):
    def spaced(text):
        return f" {' '.join(words_of(canonical(text)))} "

    return trim(reference) != "" and spaced(reference) in spaced(answer)


def f1(answer, reference):
    """SQuAD's, with HotpotQA's rule that yes and no earn no partial credit."""

    def words(text):
        bare = pattern(r"[!-/:-@[-`{-~\p{P}]").sub("", fold(text))
        return [word for word in words_of(bare) if word not in ("a", "an", "the")]

    given, wanted = words(answer), words(reference)
    if not given or not wanted:
        return exact(answer, reference)
    if given != wanted and any(side in (["yes"], ["no"], ["noanswer"]) for side in (given, wanted)):
        return 0
    return 2 * (Counter(given) & Counter(wanted)).total() / (len(given) + len(wanted))
