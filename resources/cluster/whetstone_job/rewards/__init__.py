"""Whetstone's rule rewards. Each module follows the one of the same name there, and gives the same numbers."""

from typing import NamedTuple

from .checks import checker_of
from .javascript import CheckFailure
from .parts import part_reader


class Attempt(NamedTuple):
    question: str
    reference: str
    # What follows the reasoning.
    text: str
    # Of the whole reply.
    tokens: int
    cut_off: bool


class Score(NamedTuple):
    reward: float
    # Each check's own value, by its name.
    components: dict
    # Why a check could not score the reply. It then counts as 0.
    failure: str | None


def checks_of(term):
    return [check for inner in term["of"] for check in checks_of(inner)] if "of" in term else [term]


def open_check(check):
    checker, (of_reply, of_reference) = checker_of(check), part_reader(check.get("part", "all"))

    def value(attempt):
        answer = of_reply(attempt.text)
        return 0.0 if answer is None else float(checker(answer, of_reference(attempt.reference), attempt))

    return value


def scorer_of(whole):
    checks = {check["name"]: open_check(check) for check in checks_of(whole)}

    def score(attempt):
        components, failures = {}, []

        def unweighted(term):
            if "of" in term:
                return (max if term["kind"] == "max" else sum)([weighted(inner) for inner in term["of"]])
            try:
                return checks[term["name"]](attempt)
            except CheckFailure as failure:
                failures.append(f'The check "{term["name"]}" {failure}.')
                return 0.0

        def weighted(term):
            value = unweighted(term)
            if "name" in term:
                components[term["name"]] = value
            return term.get("weight", 1) * value

        reward = weighted(whole)
        return Score(reward, components, failures[0] if failures else None)

    return score
