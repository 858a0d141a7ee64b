"""Finds personal details by the names of their fields, by their shapes and by what precedes them.

Whatever is found in one place is then replaced in all, so each rule need only catch a detail once.
"""

import enum
import functools
import importlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from benchmark.traffic.personal import dates
from benchmark.traffic.spelling import snake_case, unpacked


class Kind(enum.Enum):
    FIRST_NAME, LAST_NAME, STREET, PHONE, NUMBER, CODE, BIRTH = range(7)


EMAIL = r"(?<![\w.+-])\w[\w.+'-]{0,63}(?:@|%40)[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}"
_PEOPLE = (
    "customer|user|client|guest|passenger|travell?er|patient|member|owner|holder|recipient|contact"
    "|employee|driver|person|people|payee|beneficiar(?:y|ie)|student|tenant|buyer|sender|caller"
    "|applicant|claimant|subscriber|author|staff|manager|spouse|billing|shipping|profile|account"
)
_NAME_FIELD = re.compile(
    r"(first|given|middle|fore|nick|preferred|last|family|maiden|sur|full|legal|display)_?name$"
    rf"|name_(first|given|middle|last|family|on_card)$|({_PEOPLE})s?(_details|_info|_by_\w+)?_name$"
)
_PERSON_FIELD = re.compile(rf"({_PEOPLE}|_by)s?$")
_USER_FIELD = re.compile(rf"({_PEOPLE})_id$")
_OF_A_PERSON = re.compile(r"e_?mail|phone|mobile|birth|dob$")
# The first that matches a field's name tells what it holds.
_FIELDS = {
    Kind.CODE: r"pass(word|code|phrase)$|secret$|token$|api_?key$|authorization$|user_?name$|login$"
    r"|(^|_)ip(_address)?$",
    Kind.PHONE: r"phone|mobile|(^|_)(tel|fax|cell|msisdn)(_|$)",
    Kind.BIRTH: r"birth|(^|_)(dob|born)(_|$)",
    Kind.NUMBER: r"(^|_)(zip|iban|ssn|pin|cvv|cvc|pan|vin|plate)(_?code|_number)?$|post(al)?_?code"
    r"|last_?(4|four)|social_security|passport|sort_code|(tax|national)_id|^(card|account)$"
    r"|(card|account|acct|routing|licen[cs]e|insurance|tax|id)_?(number|no|num)$",
    Kind.STREET: r"(street|address|addr)(es)?(_?line)?_?\d?$|^line_?\d$|^ship_to$",
}
_WORD = r"[^\W\d_]+(?:-[^\W\d_]+|['’][^\W\d_]{3,})*"
_CAPITAL = r"(?![a-zß-ÿ])" + _WORD
_ROADS = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court|Ct|Place|Pl|Terrace"
    "|Close|Crescent|Square|Row|Parkway|Highway|Circle|Trail|Gardens|Grove|Hill|Walk|Loop"
    "|Plaza|Alley|Mews|Parade|Quay|Heights|Crossing|Turnpike|Pike|Route|Village|Green|Park"
)
UNIT = r"\b(?:Suite|Apt\.?|Apartment|Unit|Flat|P\.?O\.? Box) #?\d{1,5}[A-Z]?\b"
_STREET = re.compile(
    rf"\b\d{{1,5}}[A-Za-z]?,? (?:(?:{_CAPITAL}\.?|\d+(?:st|nd|rd|th)) ){{1,3}}(?i:{_ROADS})\b"
    r"|\b\d{1,5} (?:[a-z]{3,} ){1,2}(?:street|road|avenue|lane|boulevard|st|rd|ave)\b"
    rf"|\b(?:{_CAPITAL} )?\w{{0,30}}(?i:straße|strasse|str\.|gasse|straat|gatan) \d{{1,4}}[a-z]?\b"
    rf"|\b\d{{1,4}},? (?i:rue|avenue|boulevard) (?:[a-z]{{1,3}} ){{0,2}}{_CAPITAL}"
    rf"|\b(?:Calle|Avenida|Via|Rua) (?:{_WORD},? ){{1,3}}\d{{1,4}}\b"
    rf"|{UNIT}"
)
_GAP = r"\b[^\d\n.!?$€£]{0,25}?"
# Each pattern's first group is the detail.
_IN_TEXT = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        (Kind.PHONE, r"(?<![\w+:])(\+\d(?:[ ().-]{0,2}\d){7,14})"),
        (Kind.PHONE, r"(?<![\w-])((?:1[ .-])?\(?\d{3}[) .-]{1,2}\d{3}[ .-]\d{4})(?![\d-])"),
        (Kind.PHONE, r"(?<![\w.-])(0\d{1,4}(?:[ .-]\d{2,8}){1,4})(?![\d:/-])"),
        (Kind.PHONE, rf"(?i)\b(?:phone|mobile|cell|tel|call|text me|reach me){_GAP}(\d[\d ().-]+)"),
        (Kind.NUMBER, r"(?<![\w.-])([2-6]\d{3}(?:[ -]?\d){9,15}|\d{3}-\d\d-\d{4})(?![\w-])"),
        (Kind.NUMBER, r"\b([A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?)\b"),
        (Kind.NUMBER, r"\b([A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2})\b"),
        (Kind.NUMBER, r"(?:, ?|[a-z] )[A-Z]{2},? (\d{5})\b"),
        (Kind.NUMBER, rf"(?i)\b(?:zip|postal|postcode){_GAP}(\d{{4,6}})\b"),
        (
            Kind.NUMBER,
            rf"(?i)\b(?:ending|ends (?:in|with)|last (?:four|4)|pin|cvv){_GAP}(\d{{3,6}})\b",
        ),
        (
            Kind.NUMBER,
            rf"(?i)\b(?:account|acct|card|routing|passport|licen[cs]e|ssn|social security){_GAP}"
            r"(?<![\w#-])#?([a-z]{0,2}\d(?:[ -]?\d){5,})\b",
        ),
        (Kind.CODE, r"(?i)\b(?:password|passcode|username)(?: is|:) ['\"]?(\S*[\d_]\S*[^\s.,'\"])"),
        (Kind.CODE, r"\b(sk-[\w-]{16,}|eyJ[\w.-]{20,}|(?:\d{1,3}\.){3}\d{1,3})\b"),
        (
            Kind.STREET,
            rf"(?i:\b(?:live|address|moved|ship|send|deliver)\w*{_GAP})(?<!\S)"
            rf"(\d{{1,5}}[A-Za-z]?(?: {_CAPITAL}){{2,3}})(?<!Suite)(?<!Apt)\b",
        ),
        (Kind.BIRTH, rf"(?i)\b(?:born|birth\w*|dob)\b[^\d\n]{{0,30}}?({dates.WRITTEN})"),
    )
]
_INTRODUCED = re.compile(
    r"\b(?:(?i:I am|I['’]m|this is|it['’]s|named|dear|hi|hello|thanks|thank you|regards|sincerely"
    rf"|cheers|wife|husband|son|daughter|friend|name(?: is|:))|Mrs?\.?|Ms\.?|Miss|Dr\.?),?\s+"
    rf"(?=({_CAPITAL}(?: {_CAPITAL}){{0,2}}))|\b({_CAPITAL} {_CAPITAL}) here\b"
)
_SELF_NAMED = re.compile(rf"(?i)\bmy (?:full )?name(?: is|['’]s|:) ({_WORD}(?: {_WORD})?)")
_NO_ARTICLE = r"(?<![Tt]he )(?<!\b[Aa] )(?<!\ban )"
_TWO_CAPITALS = re.compile(rf"\b{_NO_ARTICLE}(?=({_CAPITAL})(?: [A-Z]\.)? ({_CAPITAL}))")
# Within a sentence, and where no town would stand.
_ONE_CAPITAL = re.compile(
    rf"(?<=[a-z,] ){_NO_ARTICLE}(?<!\bin )(?<!\bat )(?<!from )([A-Z][a-z]{{2,}})\b(?! [A-Z\d(])"
)
_HANDLE = re.compile(r"(?<![^\W_])([^\W\d_]{3,})[._]([^\W\d_]{2,})(?=[._]?\d|@)")
_WORDS = re.compile(r"[^\W\d_]{2,}")
# Not in a path, an address or an id.
_ORDINARY = re.compile(r"(?<![^\s(*])[a-z]{2,}(?![\w@]|[./-]\w)")
# Words that follow a greeting or are in lists of first names, and seldom name anybody.
_NOT_NAMES = """
    a about again all also am an and any are as at be but by calling can could customer dear de did
    do dr for from good happy has have hello here hey hi how if in is it its just looking madam me
    miss mr mrs ms my new no none not now null of ok okay on or order our please san santa sir so
    sorry st still support sure team test thank thanks that the there this to trying unknown urgent
    user very was we what when will with would yes you your gold silver visa
    north south east west airport international beach city
    monday tuesday wednesday thursday friday saturday sunday january february march april may june
    july august september october november december
""".split()  # noqa: SIM905
_PLACES = """
    adelaide alexandria austin carolina charlotte chelsea dakota dallas denver florence georgia
    houston india israel jordan lincoln madison orlando paris phoenix savannah sofia sydney victoria
    virginia washington
""".split()  # noqa: SIM905
_LOCALES = ("en_US", "en_GB", "en_IN", "es_ES", "de_DE", "fr_FR", "it_IT", "pt_BR")


@functools.cache
def _first_names() -> frozenset[str]:
    lists = (importlib.import_module(f"faker.providers.person.{each}") for each in _LOCALES)
    return frozenset(name.lower() for each in lists for name in each.Provider.first_names)


def ordinary_words(replies: Iterable[str]) -> set[str]:
    """Agents give names a capital, so a word that they write without one is also no name."""
    return {*_NOT_NAMES, *(word for text in replies for word in _ORDINARY.findall(text))}


@functools.lru_cache(maxsize=4096)
def kind_of_field(name: str) -> Kind | None:
    name = snake_case(name)
    return next((kind for kind, pattern in _FIELDS.items() if re.search(pattern, name)), None)


@dataclass
class Finder:
    ordinary: Collection[str]
    # A name is in lower case, a phone number is its last digits, and a birth date is in ISO form.
    details: dict[str, Kind] = field(default_factory=dict)

    def search(
        self, value: Any, name: str = "", owner: str = "", of_a_person: bool = False
    ) -> None:
        """`name` is that of the value's field, and `owner` that of the field around it."""
        if isinstance(value := unpacked(value), dict):
            personal = any(_OF_A_PERSON.search(key.lower()) for key in value)
            for key, each in value.items():
                if not key.replace("_", "").isalpha():
                    self._in_text(key)
                self.search(each, key, name, personal)
        elif isinstance(value, list | tuple):
            for each in value:
                self.search(each, name, owner, of_a_person)
        elif type(value) in (str, int) and (text := str(value).strip()):
            self._in_field(text, snake_case(name), snake_case(owner), of_a_person)
            if isinstance(value, str):
                self._in_text(text)

    def _in_field(self, text: str, name: str, owner: str, of_a_person: bool) -> None:
        if "@" in text or len(text) > 300:
            return
        words = text.replace(",", " ").split()
        like_a_name = len(words) <= 5 and not re.search(r"[\d_]", text)
        if like_a_name and (
            _NAME_FIELD.search(f"{owner}_{name}") or (name == "name" and of_a_person)
        ):
            self._name(text, last=bool(re.search("last|family|sur|maiden", name)))
        elif like_a_name and len(words) > 1 and text.istitle() and _PERSON_FIELD.search(name):
            self._name(text)
        elif _USER_FIELD.search(name) and (handle := _HANDLE.match(text)):
            self._name(" ".join(handle.groups()))
        elif kind := kind_of_field(name):
            self._add(kind, text)

    def _in_text(self, text: str) -> None:
        if any(map(str.isdigit, set(text))):
            for kind, pattern in _IN_TEXT:
                for found in pattern.findall(text):
                    self._add(kind, found)
            for street in _STREET.findall(text):
                self._street(street)
        for first, last in _HANDLE.findall(text):
            if self._is_first_name(first):
                self._name(f"{first} {last}")
        if " " not in text:
            return
        for found in (*map("".join, _INTRODUCED.findall(text)), *_SELF_NAMED.findall(text)):
            self._introduced(found.split())
        for first, last in _TWO_CAPITALS.findall(text):
            if self._is_first_name(first) and not self._is_only_a_word(last):
                self._name(f"{first} {last}")
        for word in _ONE_CAPITAL.findall(text):
            if self._is_first_name(word) and word.lower() not in _PLACES:
                self._name(word)

    def _introduced(self, words: list[str]) -> None:
        """Up to the first word that is no name. After a first name, any word with a capital is."""
        for at, word in enumerate(words):
            follows = at == 1 and word.istitle() and word.lower() not in _NOT_NAMES
            listed = word.istitle() and word.lower() in _first_names() and len(words) > at + 1
            if word.lower() in self.ordinary and not (follows or listed):
                return
            if re.match(r"I\b|[A-Z]{2,3}$", word) or word.lower() in _NOT_NAMES and not listed:
                return
            self._name(word, last=at > 0)

    def _is_first_name(self, word: str) -> bool:
        return word.lower() in _first_names() and word.lower() not in self.ordinary

    def _is_only_a_word(self, word: str) -> bool:
        return word.lower() in _NOT_NAMES or bool(re.fullmatch(rf"{_ROADS}|I\b.*|.|[A-Z]+", word))

    def _name(self, text: str, last: bool = False) -> None:
        words = [word.lower() for word in _WORDS.findall(text)]
        words = [w for w in words if w not in ("mr", "mrs", "ms", "dr", "jr", "and", "the", "of")]
        for at, word in enumerate(words):
            self.details.setdefault(word, Kind.LAST_NAME if at or last else Kind.FIRST_NAME)

    def _street(self, text: str) -> None:
        self.details[text] = Kind.STREET
        if " " in (bare := re.sub(r"^\d+\w?,? | \d+\w?$", "", text)):
            self.details[bare] = Kind.STREET

    def _add(self, kind: Kind, text: str) -> None:
        digits = re.sub(r"\D", "", text)
        if kind is Kind.BIRTH:
            for written in re.findall(dates.WRITTEN, text):
                self.details |= {str(day): kind for day, _ in dates.readings(written)}
        elif kind is Kind.PHONE:
            digits = re.sub(r"\D", "", re.split(r"(?i)x|ext", text)[0])
            if len(digits) >= 7 and not re.search(dates.WRITTEN, text):
                self.details.setdefault(digits[-7:], kind)
        elif kind is Kind.STREET:
            lines = [line.strip() for line in re.split(rf"[,\n]|{UNIT}", text)]
            # The town and the country stay, since a policy may turn on them.
            for line in (lines[0], *(each for each in lines if re.match(r"\d{1,4}\w? \D+$", each))):
                if " " in line and re.search(r"[^\W\d]", line):
                    self._street(next(iter(_STREET.findall(line)), line))
            self.details |= dict.fromkeys(re.findall(r"(?<= )\d{5}\b", text), Kind.NUMBER)
        elif kind is Kind.CODE:
            self.details |= {text: kind} if len(text) >= 4 and text not in self.ordinary else {}
        elif re.fullmatch(r"\d{5}-\d{4}", text):
            self.details[text[:5]] = kind
        elif not re.search(r"\d([ .-]?\d){2}", text):
            # Such as a British postcode.
            self.details |= {text: Kind.CODE} if digits and len(text) >= 5 else {}
        elif not re.fullmatch(dates.WRITTEN, text):
            # The first two digits of an IBAN are its check.
            digits = max(
                re.findall(r"\d+", re.sub(r"^[A-Z]{2}\d\d(?=.{11})|[ .-]", "", text)), key=len
            )
            self.details[digits] = kind
            if len(digits) > 12:
                self.details[digits[-4:]] = kind
