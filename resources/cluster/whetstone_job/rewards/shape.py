"""Checks of a reply's form, which need no reference."""

import json
import math

from jsonschema import Draft7Validator, Draft202012Validator, ValidationError, validators
from referencing import Registry

from .javascript import matching, pattern, trim
from .rules import words_of

FENCE = pattern(r"^[ \t]*```+(?!`)([^\n`]*)\n([^]*?)(?:^[ \t]*```+[ \t\r]*$|(?![^]))", "m")


def unfenced(text):
    """A text that is nothing but one block of code, without its fence."""
    fences = FENCE.findall(text)
    return fences[0][1] if len(fences) == 1 and trim(text).startswith("```") and trim(text).endswith("```") else text


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def check_pattern(validator, source, value, _schema):
    if validator.is_type(value, "string"):
        with matching() as limit:
            is_found = pattern(source).search(value, **limit)
        if not is_found:
            yield ValidationError("does not match")


def json_checker(check):
    schema = dict(check.get("schema", {}))
    draft = Draft7Validator if "draft-0" in str(schema.pop("$schema", "")) else Draft202012Validator
    # With an empty registry, no reference is fetched.
    validator = validators.extend(draft, {"pattern": check_pattern})(schema, registry=Registry())

    def fits(answer, *_):
        try:
            value = json.loads(unfenced(answer), parse_int=float, parse_constant=refuse_constant)
        except (ValueError, RecursionError):
            return False
        with matching():
            return validator.is_valid(value)

    return fits


def format_checker(check):
    names = [tag.removeprefix("<").removesuffix(">") for tag in check.get("tags", [])]
    marks = [mark for name in names for mark in (f"<{name}>", f"</{name}>")]

    def is_kept(answer, _reference, attempt):
        text = attempt.text
        places = [text.find(mark) if text.find(mark) == text.rfind(mark) else -1 for mark in marks]
        return not attempt.cut_off and answer != "" and all(a < b for a, b in zip([-1, *places], places))

    return is_kept


def length_checker(check):
    """Outside the range it is the ratio to the nearer end."""
    least, most = check.get("min", 0), check.get("max", math.inf)
    unit = check.get("unit", "tokens" if check.get("part", "all") == "all" else "words")

    def nearness(answer, _reference, attempt):
        length = attempt.tokens if unit == "tokens" else len(words_of(answer) if unit == "words" else answer)
        return length / least if length < least else most / length if length > most else 1

    return nearness
