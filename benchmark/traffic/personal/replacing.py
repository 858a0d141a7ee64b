"""Puts a made-up detail in place of each real one, the same wherever the real one stands.

A made-up detail follows from the order in which it was first needed, and not from the real one.
So no list of guesses can lead back from it.
"""

import itertools
import random
import re
import string
from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import date, timedelta
from typing import Any

from benchmark.traffic.logs.conversations import LoggedConversation
from benchmark.traffic.personal import dates
from benchmark.traffic.personal.finding import (
    EMAIL,
    UNIT,
    Finder,
    Kind,
    kind_of_field,
    ordinary_words,
)

_STARTS = "Bel Cal Dar El Fen Gal Hal Is Jor Kel Lor Mar Nor Or Per Ros Sel Tam Ul Ves Wil".split()  # noqa: SIM905
_ENDS = {
    Kind.FIRST_NAME: ("ena", "ian", "ora", "ik", "isa", "an", "ette", "o", "ina", "us", "ia"),
    Kind.LAST_NAME: ("wick", "mont", "stead", "dahl", "croft", "ovic", "berg", "holt", "ton"),
    Kind.STREET: ("field", "wood", "brook", "gate", "mere", "ridge"),
}
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_BETWEEN_DIGITS = r"[ ().-]{0,2}"
_IBAN = re.compile(r"\b([A-Z]{2})\d\d((?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?)\b")
Replace = Callable[[Any], Any]


class Pseudonyms:
    def __init__(self, conversations: list[LoggedConversation]) -> None:
        texts = (text for each in conversations for text in (*each.said, *each.replies))
        # No name is made up that is also somebody's in the logs.
        self._taken = {word for text in texts for word in re.findall(r"[a-z]{3,}", text.lower())}
        self.ordinary = ordinary_words(text for each in conversations for text in each.replies)
        self._chance = random.Random(20)
        self._made: dict[tuple[str, str], str] = {}
        # By the real digits that follow: each real digit's made-up one.
        self._digits: dict[str, dict[str, str]] = defaultdict(dict)

    def replacer(self, document: Any, kept: str = "") -> Replace:
        """For the details that `document` holds, but for those that the text `kept` holds too."""
        finder = Finder(self.ordinary)
        finder.search(document)
        details, kept = finder.details, kept.lower()
        if kept:
            details = {d: k for d, k in details.items() if not re.search(_pattern(d, k), kept)}
        return _Replacer(self, details, kept).value

    def _once(self, kind: str, real: str, make: Callable[[], str]) -> str:
        if (key := (kind, real.lower())) not in self._made:
            self._made[key] = make()
        return self._made[key]

    def _word(self, kind: Kind) -> str:
        for attempt in itertools.count():
            middle = (self._chance.choice(("a", "en", "il", "or")) for _ in range(attempt // 10))
            word = self._chance.choice(_STARTS) + "".join(middle) + self._chance.choice(_ENDS[kind])
            if word.lower() not in self._taken:
                break
        self._taken.add(word.lower())
        return word

    def name(self, real: str, kind: Kind) -> str:
        made = self._once("name", real, lambda: self._word(kind))
        return made.lower() if real.islower() else made.upper() if real.isupper() else made

    def email(self, real: str) -> str:
        def make() -> str:
            return f"customer{len(self._made) + 1}@example.com"

        made = self._once("email", real.replace("%40", "@"), make)
        return made.replace("@", "%40") if "%40" in real else made

    def street(self, real: str) -> str:
        name = "" if re.match(UNIT, real) else re.sub(r"^\d+\w?,? | \d+\w?$", "", real)
        number = re.sub(
            r"\d+", lambda found: self.digits(found[0]), real.replace(name or "\0", "\0")
        )
        if not name:
            return number
        return number.replace(
            "\0", self._once("street", name, lambda: f"{self._word(Kind.STREET)} Road")
        )

    def code(self, real: str) -> str:
        def other(character: str) -> str:
            sets = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
            return self._chance.choice(
                next((each for each in sets if character in each), character)
            )

        if re.fullmatch(r"[\d.]{7,15}", real) and real.count(".") == 3:
            return self._once("code", real, lambda: f"192.0.2.{len(self._made) % 250 + 1}")
        return self._once("code", real, lambda: "".join(map(other, real)))

    def birth(self, real: date) -> date:
        """In the same year, since a policy may turn on age."""

        def make() -> str:
            days = (date(real.year, 1, 1) + timedelta(number) for number in range(365))
            return str(self._chance.choice([day for day in days if day != real]))

        return date.fromisoformat(self._once("birth", str(real), make))

    def digits(self, real: str) -> str:
        """Numbers that end alike still do, as a card's does with its last four digits."""
        made = []
        for at, digit in enumerate(real):
            if digit not in (known := self._digits[real[at + 1 :]]):
                free = sorted(set(string.digits) - set(known.values()))
                # A leading zero would be lost where the number is stored as one.
                known[digit] = self._chance.choice(
                    [d for d in free if d not in ("0", digit)] or free
                )
            made.append(known[digit])
        if len(real) > 12 and _passes_luhn(real):
            # The first digit tells the card's brand.
            numbers = (real[0] + each + "".join(made[2:]) for each in string.digits)
            return next(filter(_passes_luhn, numbers))
        return "".join(made)


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits)))
    return sum(each // 10 + each % 10 for each in doubled) % 10 == 0


def _pattern(detail: str, kind: Kind) -> str:
    if kind in (Kind.FIRST_NAME, Kind.LAST_NAME):
        return rf"(?<![{_LETTER}])(?i:{re.escape(detail)})(?![{_LETTER}])"
    if kind is Kind.PHONE:
        return rf"{_BETWEEN_DIGITS.join(detail)}(?!\d)"
    if kind is not Kind.NUMBER:
        return rf"(?<![^\W_])(?i:{re.escape(detail)})(?![^\W_])"
    if len(detail) > 6:
        return rf"(?<!\d){_BETWEEN_DIGITS.join(detail)}(?!\d)"
    # A short one may also be a price, or a part of a date.
    return rf"(?<![\d$€£])(?<!\d[.,:/]){'-?'.join(detail)}(?!\d|[.,:/]\d|-\d\d-)"


class _Replacer:
    def __init__(self, made: Pseudonyms, details: dict[str, Kind], kept: str) -> None:
        self._made, self._details, self._kept = made, details, kept
        self._listed = [each for each in details if details[each] is not Kind.BIRTH]
        self._listed.sort(key=len, reverse=True)
        patterns = (_pattern(each, details[each]) for each in self._listed)
        # In one pass, so that nothing is replaced twice.
        self._any = re.compile("|".join(f"({each})" for each in (EMAIL, dates.WRITTEN, *patterns)))

    def value(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self._key(key): self.value(each, key) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(each, name) for each in value]
        if type(value) is int and (value > 999_999 or kind_of_field(name)):
            return int(self._text(str(value)))
        if not isinstance(value, str):
            return value
        # A status or a tier may be spelt like somebody's name.
        if name and "name" not in name.lower() and value in self._made.ordinary:
            return value
        return self._text(value)

    def _key(self, key: str) -> str:
        return key if re.fullmatch(r"[A-Za-z_]+\d?", key) else self._text(key)

    def _text(self, text: str) -> str:
        made = self._any.sub(self._one, text)
        return made if made == text else _IBAN.sub(_with_its_check, made)

    def _one(self, found: re.Match[str]) -> str:
        real = found[0]
        if found.lastindex == 1:
            return real if real.lower() in self._kept else self._made.email(real)
        if found.lastindex == 2:
            for day, order in dates.readings(real):
                if self._details.get(str(day)) is Kind.BIRTH:
                    return dates.respelled(real, order, self._made.birth(day))
            return real
        kind = self._details[detail := self._listed[(found.lastindex or 0) - 3]]
        if kind in (Kind.PHONE, Kind.NUMBER):
            digits = iter(self._made.digits(detail))
            return re.sub(r"\d", lambda _: next(digits), real)
        if kind in (Kind.STREET, Kind.CODE):
            return self._made.street(detail) if kind is Kind.STREET else self._made.code(detail)
        return (
            real
            if _is_a_word(found, self._made.ordinary, self._details)
            else self._made.name(real, kind)
        )


def _is_a_word(found: re.Match[str], ordinary: Collection[str], details: Collection[str]) -> bool:
    """Will and May are names, but not in "I will" or "May 27"."""
    if found[0].lower() not in ordinary:
        return False
    before, after = (
        found.string[max(found.start() - 30, 0) : found.start()],
        found.string[found.end() : found.end() + 30],
    )
    beside = (*re.findall(r"([^\W\d_]+)[ ._-]$", before), *re.findall(r"^[ ._-]([^\W\d_]+)", after))
    if any(word.lower() in details for word in beside):
        return False
    return bool(re.match(r" \d| (I|you|it)\b", after) or (found[0].islower() and before + after))


def _with_its_check(iban: re.Match[str]) -> str:
    number = "".join(str(int(each, 36)) for each in f"{iban[2]}{iban[1]}00".replace(" ", ""))
    return f"{iban[1]}{98 - int(number) % 97:02}{iban[2]}"
