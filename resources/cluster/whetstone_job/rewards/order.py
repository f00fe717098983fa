"""Labels in a sequence."""

import math
from itertools import combinations

from .javascript import CheckFailure, pattern
from .rules import fold


def labels_in(text):
    return pattern(r"[\p{L}\p{N}]+").findall(fold(text))


def pair_order(answer, reference):
    """The share of the reference's pairs that the answer has in the same order, by their first mentions."""
    wanted, given = labels_in(reference), labels_in(answer)
    is_list = all(len(labels_in(item)) == 1 for item in reference.split(","))
    if not is_list or len(wanted) < 2 or len(set(wanted)) < len(wanted):
        raise CheckFailure("needs different labels between commas as the reference")
    places = [given.index(label) for label in wanted if label in given]
    return sum(first < later for first, later in combinations(places, 2)) / math.comb(len(wanted), 2)
