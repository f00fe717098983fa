"""Finds the part of a reply that is scored. None stands for a part that is not there."""

from .javascript import matching, pattern, trim
from .numbers import numbers_in


def first_found(*texts):
    return next((text for text in texts if text is not None), None)


def last_box(text):
    """One that is never closed is no answer, and nor is an earlier one then."""
    openings = list(pattern(r"\\(?:boxed|fbox) ?\{").finditer(text))
    if not openings:
        return None
    rest, depth = text[openings[-1].end() :], 1
    for mark in pattern(r"\\.|[{}]", "s").finditer(rest):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0:
            wrapper = pattern(r"^\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}$")
            return trim(wrapper.sub(r"\1", trim(rest[: mark.start()])))
    return None


def marked_answer(text):
    """The final answer of a worked solution: its box, or what follows #### on its last line, as in GSM8K."""
    hashes = pattern(r"(?:^|\s)####(?!#)(.+)$").search(trim(text).split("\n")[-1])
    return first_found(last_box(text), trim(hashes[1]) if hashes else None)


def final_number(text):
    """The number that a text marks as its answer, or else its last. Several in one box count as none."""
    marked = marked_answer(text)
    numbers = numbers_in(text)[-1:] if marked is None else numbers_in(marked.rpartition("=")[2])
    return numbers[0] if len(numbers) == 1 else None


def last_number(text):
    number = final_number(text)
    return number.text if number else None


def last_match(compiled):
    def find(text):
        with matching() as limit:
            matches = [match for match in compiled.finditer(text, **limit) if match[0]]
        # Of alternatives that each have a group, only one takes part.
        found = first_found(*(matches[-1].groups() or [matches[-1][0]])) if matches else None
        return found and trim(found)

    return find


def part_reader(part):
    """Two functions: for a reply, and for its reference."""
    if part == "all":
        return trim, lambda text: text
    named = {"boxed": last_box, "last-number": last_number}
    find = last_match(pattern(part["pattern"])) if isinstance(part, dict) else named[part]
    return find, lambda text: first_found(find(text), marked_answer(text), text)
