"""JavaScript's patterns, white space and numbers, which differ from Python's in small ways that would change scores."""

import math
from contextlib import contextmanager
from decimal import Decimal
from functools import cache

import regex

SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
BREAKS = "\n\r\u2028\u2029"
MATCH_SECONDS = 1

WORD = "[0-9A-Za-z_]"
SETS = {"d": "[0-9]", "w": WORD, "s": f"[{SPACES}]"}
BOUNDARY = f"(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"
BOUNDARIES = {"b": BOUNDARY, "B": f"(?!{BOUNDARY})"}
ANYTHING = r"[\x00-\U0010ffff]"

ESCAPE = (
    r"\\(?:[pP]\{[^}]*\}|u\{\p{AHex}+\}|u[dD][89abAB]\p{AHex}{2}\\u\p{AHex}{4}"
    r"|u\p{AHex}{4}|x\p{AHex}{2}|k<\w+>|c[A-Za-z]|[1-9]\d*|.)"
)
TOKEN = regex.compile(rf"{ESCAPE}|\[(?:\\.|[^\]\\])*\]|\{{\d+(?:,\d*)?\}}|.", regex.DOTALL)
IN_CLASS = regex.compile(rf"({ESCAPE}|.)(?:-({ESCAPE}|.))?", regex.DOTALL)


class CheckFailure(Exception):
    """Why a check could not score a reply: the end of a sentence that begins with its name."""


@contextmanager
def matching():
    """A user's pattern can take for ever on a model's text."""
    try:
        yield {"timeout": MATCH_SECONDS}
    except (TimeoutError, RecursionError):
        raise CheckFailure("could not finish matching") from None


def trim(text):
    return text.strip(SPACES)


def trim_start(text):
    return text.lstrip(SPACES)


def number_text(value):
    """As `String(value)`, for one that is not negative."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity"
    shortest = Decimal(repr(value)).normalize()
    return format(shortest, "f" if value == 0 or 1e-6 <= value < 1e21 else "e")


def literal(character):
    return rf"\U{ord(character):08x}"


def atom(token):
    """One character, or a set of them."""
    if len(token) == 1:
        return literal(token)
    kind, rest = token[1], token[2:]
    if kind.lower() in SETS:
        return SETS[kind] if kind.islower() else f"[^{SETS[kind.lower()]}]"
    if kind in "fnrtv" or (kind in "pP" and rest):
        return token
    if kind == "u" and "\\" in rest:
        return literal(bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be", "surrogatepass")[0])
    if kind in "ux" and rest:
        return literal(chr(int(rest.strip("{}"), 16)))
    if kind == "c" and rest:
        return literal(chr(ord(rest) % 32))
    return literal({"0": "\0", "b": "\b"}.get(kind, kind))


def character_class(token):
    is_negated = token.startswith("[^")
    members = []
    for first, last in IN_CLASS.findall(token[1 + is_negated : -1]):
        ends = [atom(end) for end in (first, last) if end]
        # Beside a set, a dash is only a dash.
        members.append((literal("-") if any(end.startswith("[") for end in ends) else "-").join(ends))
    if not members:
        return ANYTHING if is_negated else "(?!)"
    return f"[{'^' * is_negated}{''.join(members)}]"


def translate(token, flags):
    if token.startswith("["):
        return character_class(token)
    if token[0] == "\\" and (token[1] in "123456789" or token.startswith(r"\k<")):
        group = token.removeprefix(r"\k").strip("\\<>")
        # A group that took no part matches the empty text.
        return rf"(?({group})\g<{group}>|)"
    if token[0] == "\\":
        return BOUNDARIES.get(token[1]) or atom(token)
    return {
        ".": ANYTHING if "s" in flags else f"[^{BREAKS}]",
        "^": f"(?<![^{BREAKS}])" if "m" in flags else r"\A",
        "$": f"(?![^{BREAKS}])" if "m" in flags else r"\Z",
        "{": literal("{"),
    }.get(token, token)


@cache
def pattern(source, flags=""):
    """Compiles a pattern in JavaScript's syntax. The flags are `i`, `m` and `s`."""
    translated = "".join(translate(token, flags) for token in TOKEN.findall(source))
    return regex.compile(("(?i-f)" if "i" in flags else "") + translated, regex.VERSION1)
