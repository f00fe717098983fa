"""Numbers as people and models write them."""

import math
import sys
import unicodedata
from typing import NamedTuple

from .javascript import number_text, pattern

DIGITS = r"(?:(?:[1-9]\d{0,2}(?:(?:,|\{,\}|,\\!|\\,|[\u00a0\u2009\u202f])\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
SIGN = "[-−–]"
POWER = r"(?:[eE]|\s?(?:\\times|\\cdot|[×x*])\s?10\^\{?)(?<power>(?:SIGN|\+)?\d{1,3})\}?"
NUMBER = pattern(
    (
        # After a word, a digit or a bracket, a dash is a hyphen or a subtraction.
        r"(?:(?<![\p{Script=Latin}\d)%])(?<minus>SIGN)(?:\\?\p{Currency_Symbol})?)?(?<![\p{Script=Latin}\d.])"
        r"(?:(?:(?<whole>\d+) ?(?=\\)|(?<spaced>\d+) (?=\d{1,2}/\d{1,2}(?!\d)))?"
        r"(?:\\[dt]?frac\{(?<over>-?DIGITS)\}\{(?<under>DIGITS)\}|(?<top>DIGITS) ?[/⁄] ?(?<bottom>DIGITS))"
        r"|(?<plain>DIGITS)(?:POWER)?)"
        r"(?:\s?(?<percent>\\?%|per ?cent\b)| (?<scale>thousand|million|billion|trillion)\b)?"
    )
    .replace("POWER", POWER)
    .replace("DIGITS", DIGITS)
    .replace("SIGN", SIGN)
)
SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}

# Around a number that is only a piece of a value, as in 2^3 or \sqrt{2}.
BEFORE_PIECE = pattern(r"(?:[\^_√]|\\sqrt)[{(]?$|\}\{$|frac\{$")
AFTER_PIECE = pattern(r"^\s?(?:[\^√π]|\\(?:sqrt|pi)\b)")

# What floating point loses, as between 0.1 and 10%.
ROUNDING = 4 * sys.float_info.epsilon


class WrittenNumber(NamedTuple):
    # Without separators or needless zeros.
    text: str
    value: float
    is_percent: bool


def bare(digits):
    whole, _, decimals = pattern(r"[^\d.]").sub("", digits).partition(".")
    kept = decimals.rstrip("0")
    return (whole.lstrip("0") or "0") + (f".{kept}" if kept else "")


def quotient(top, bottom):
    return top / bottom if bottom else math.inf if top else math.nan


def read(found):
    whole = found["whole"] or found["spaced"]
    top, bottom = found["over"] or found["top"], found["under"] or found["bottom"]
    exponent = int(pattern(SIGN).sub("-", found["power"] or "0")) + SCALES.get(found["scale"], 0)
    if top:
        size = (float(whole or 0) + quotient(float(bare(top)), float(bare(bottom)))) * 10**exponent
        written = f"{whole + ' ' if whole else ''}{bare(top)}/{bare(bottom)}"
    else:
        written = bare(found["plain"])
        size = float(f"{written}e{exponent}")
    is_negative = size != 0 and bool(found["minus"]) != (top or "").startswith("-")
    text = f"{'-' * is_negative}{number_text(size) if exponent else written}{'%' if found['percent'] else ''}"
    return WrittenNumber(text, -size if is_negative else size, bool(found["percent"]))


def numbers_in(text):
    plain = pattern("[０-９％]").sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)

    def is_piece(start, end):
        return BEFORE_PIECE.search(plain[max(0, start - 8) : start]) or AFTER_PIECE.search(plain[end : end + 8])

    return [read(found) for found in NUMBER.finditer(plain) if not is_piece(*found.span())]


def is_near(given, wanted, tolerance, margin):
    """Where only one of the two is in per cent, 50% is both 50 and 0.5."""
    if not math.isfinite(given.value) or not math.isfinite(wanted.value):
        return False
    # Long whole numbers differ by less than a float can tell.
    if not tolerance and not margin and all(pattern(r"^-?\d+$").search(number.text) for number in (given, wanted)):
        return given.text == wanted.text
    size = abs(wanted.value)
    allowed = max(tolerance * size, margin) + ROUNDING * size
    scales = [1] if given.is_percent == wanted.is_percent else [1, 0.01 if given.is_percent else 100]
    return any(abs(scale * given.value - wanted.value) <= allowed for scale in scales)
