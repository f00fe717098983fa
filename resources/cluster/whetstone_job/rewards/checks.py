"""Turns each kind of check into a function of the answer, the reference and the whole attempt."""

from .choice import same_choice
from .javascript import CheckFailure, matching, pattern
from .numbers import is_near
from .order import pair_order
from .parts import final_number
from .rules import contains, exact, f1
from .shape import format_checker, json_checker, length_checker


def number_checker(check):
    def is_right(answer, reference, _attempt):
        given, wanted = final_number(answer), final_number(reference)
        if not wanted:
            raise CheckFailure("found no single number in the reference")
        return given is not None and is_near(given, wanted, check.get("tolerance", 0), check.get("margin", 0))

    return is_right


def regex_checker(check):
    compiled = pattern(check["pattern"], "i" if check.get("ignoreCase") else "")

    def is_found(answer, *_):
        with matching() as limit:
            return compiled.search(answer, **limit) is not None

    return is_found


RULES = {"exact": exact, "contains": contains, "f1": f1, "order": pair_order}
WITH_SETTINGS = {
    "number": number_checker,
    "regex": regex_checker,
    "json": json_checker,
    "format": format_checker,
    "length": length_checker,
}


def checker_of(check):
    kind = check["kind"]
    if kind == "choice":
        return lambda answer, reference, attempt: same_choice(answer, reference, attempt.question)
    if kind in RULES:
        return lambda answer, reference, _attempt: RULES[kind](answer, reference)
    return WITH_SETTINGS[kind](check)
