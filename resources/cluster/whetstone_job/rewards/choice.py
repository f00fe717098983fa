"""Multiple choice: which option a text picks, by its letter or its words."""

from .javascript import CheckFailure, pattern, trim
from .parts import first_found, marked_answer
from .rules import contains, exact

# Both cases are spelled out, since ignoring case would take the Turkish İ for an I.
LABEL = pattern(r"(?<=^|\s)[([]?([A-Ja-j])[.):\]](?=\s)")
# Not the article of "A cat", the pronoun of "I think" or the start of "e.g.".
LETTER = (
    r"(?<![\p{L}\p{N}'’.-])(?![AI] (?!is\b|or\b|and\b|because\b)\p{Ll})[A-J](?![\p{L}\p{N}'’+#-]|\.\p{L})"
    r"|(?<=[(\[])[a-j](?=[)\]])"
)
LETTERS = pattern(LETTER)
BARE = pattern(r"^[([]?([A-Ja-j])[.):\]]{0,2}$")
LABELLED = pattern(r"^[([]?([A-Ja-j])(?:[.):\]]| [-–]) (.+)")
ANNOUNCEMENT = pattern(r"\b(?:answer|option|choice)(?: is:?| would be|:)|\bI (?:choose|pick)|答案[是为]?[:：]?", "i")
# What follows a letter that is one guess of several.
HEDGE = pattern(rf"^[)\]]?(?:[ ,/&]|\bor\b|\band\b)+[(\[]?(?:{LETTER})")


def options_in(question):
    """The last list in the question that is labelled A, B and so on: its texts by their letters."""
    last, labels = [], []
    for label in LABEL.finditer(question):
        place = ord(label[1].upper()) - ord("A")
        if place == 0:
            labels = [label]
        elif place == len(labels):
            labels.append(label)
        if len(labels) > 1:
            last = labels
    ends = [label.start() for label in last[1:]] + [None]
    return {label[1].upper(): trim(question[label.end() : end]).split("\n")[0] for label, end in zip(last, ends)}


def only_of(letters):
    return letters[0] if len(set(letters)) == 1 else None


def spelled(text, options):
    return [letter for letter, option in options.items() if exact(text, option)]


def named(text, options):
    """Of "York" and "New York", a text that has the second names only that."""
    found = {letter: option for letter, option in options.items() if contains(text, option)}
    return [
        letter
        for letter, option in found.items()
        if not any(other != option and contains(other, option) for other in found.values())
    ]


def opening(text, options):
    """A letter that the text opens with, unless it goes on to another guess or to another option's words."""
    line, following = [*map(trim, pattern(r"\n+").split(text)), ""][:2]
    if BARE.search(following) or LABELLED.search(following):
        return None
    if label := BARE.search(line) or LABELLED.search(line):
        letter, words = [*label.groups(), ""][:2]
        meant = spelled(words, options)
        is_meant = letter.upper() in meant if meant else not (LABEL.search(words) or HEDGE.search(f" {words}"))
        return letter.upper() if is_meant else None
    first = LETTERS.search(line)
    # JavaScript counts a character beyond 16 bits as two.
    if not first or len(line[: first.start()].encode("utf-16-le", "surrogatepass")) > 2:
        return None
    return None if HEDGE.search(line[first.start() + 1 :]) else first[0].upper()


def chosen_letter(text, options):
    """None where the text picks none, or several."""
    plain = trim(pattern('[*_`$"“”]').sub("", first_found(marked_answer(text), text)))
    announcements = list(ANNOUNCEMENT.finditer(plain))
    said = trim(plain[announcements[-1].end() :]) if announcements else plain
    in_words = None if BARE.search(said) else only_of(spelled(said, options))
    letters = [letter[0].upper() for letter in LETTERS.finditer(said)]
    offered = [letter for letter in letters if not options or letter in options]
    return in_words or opening(said, options) or only_of(offered + named(said, options))


def same_choice(answer, reference, question):
    options = options_in(question)
    wanted = chosen_letter(reference, options)
    if not wanted:
        raise CheckFailure("found no letter or option in the reference")
    return chosen_letter(answer, options) == wanted
