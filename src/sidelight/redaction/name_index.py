"""Search for the other occurrences of the names that were found in a document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

from sidelight.redaction.mentions import Mention
from sidelight.redaction.terms import Term, iterate_terms, split_name
from sidelight.segmentation import is_unspaced

MAX_NAME_TERMS = 32  # A longer name is searched in pieces, which keeps the search linear in the text's length.
MIN_JOINED_LENGTH = 6

_PERSON_LABEL = re.compile(r"(?<![a-z])(per|pers|person|people|patient|doctor)(?![a-z])|name|人名", re.IGNORECASE)
# In lower case these are not the names "Will", "May", "US" or "WHO".
_FUNCTION_WORDS = frozenset(
    "a all am an and any are as at be been but by can de did do for from had has have he her him his how i if in is it "
    "its may me my no not now of oh on one or our out she so than that the their them then there they this to up us "
    "was we were what when who why will with would you your".split()
)

_Keys = tuple[str, ...]


class NameIndex:
    """The names of `mentions`, which are spans of `text`. Each word of a person's name is also a name."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self._names: dict[_Keys, Mention] = {}
        self._prefixes: set[_Keys] = set()
        self._term_labels: dict[str, str] = {}
        self._spellings: set[str] = set()
        by_spelling = {mention.name: mention for mention in reversed(mentions)}
        by_spelling = {text[item.start : item.end]: item for item in reversed(mentions)} | by_spelling
        for spelling, mention in reversed(by_spelling.items()):
            self._add_name(split_name(spelling), mention)
        for mention in by_spelling.values():
            for term in _select_name_parts(mention):
                self._add_keys([term.key], mention._replace(name=term.text))

    def find_occurrences(self, text: str) -> Iterator[Mention]:
        """Yield every occurrence of a name in `text`. Occurrences may overlap."""
        candidates: list[tuple[int, _Keys]] = []
        for term in iterate_terms(text) if self._names else ():
            extended = ((start, (*keys, term.key)) for start, keys in [*candidates, (term.start, ())])
            candidates = [(start, keys) for start, keys in extended if keys in self._prefixes]
            for start, keys in candidates:
                is_function_word = len(keys) == 1 and term.text in _FUNCTION_WORDS and term.text not in self._spellings
                if keys in self._names and not is_function_word:
                    yield self._names[keys]._replace(start=start, end=term.end)

    def find_fragment(self, text: str) -> Mention | None:
        """Return a mention of the whole of `text` if all its terms are from names, as in an item of a token list."""
        terms = split_name(text) if self._term_labels else []
        if not terms or text.isdecimal() or any(term.key not in self._term_labels for term in terms):
            return None
        return Mention(0, len(text), self._term_labels[terms[0].key], text)

    def _add_name(self, terms: list[Term], mention: Mention) -> None:
        keys = [term.key for term in terms]
        for key in keys:
            self._term_labels.setdefault(key, mention.label)
        if len(terms) == 1:
            if _is_initial(terms[0]):
                return
            self._spellings.add(terms[0].text)
        for piece in batched(keys, MAX_NAME_TERMS):
            self._add_keys(piece, mention)
        if len(joined_key := "".join(keys)) >= MIN_JOINED_LENGTH:  # As in "#MariaLopez".
            self._add_keys([joined_key], mention)

    def _add_keys(self, keys: Iterable[str], mention: Mention) -> None:
        name = tuple(keys)
        self._names.setdefault(name, mention)
        self._prefixes.update(name[:length] for length in range(1, len(name) + 1))


def _is_initial(term: Term) -> bool:
    return len(term.key) == 1 and not is_unspaced(term.text)


def _select_name_parts(mention: Mention) -> list[Term]:
    """Return the words of a person's name, without initials, and without particles such as "van"."""
    if not _PERSON_LABEL.search(mention.label):
        return []
    return [
        term
        for term in split_name(mention.name)
        if term.text[0].isalpha()
        and not (is_unspaced(term.text) or _is_initial(term))
        and (not term.text.islower() or (mention.name.islower() and term.text not in _FUNCTION_WORDS))
    ]
