"""What labels, headers, bylines, datelines and the frame of a letter look like, at the start of a line."""

import re
from functools import cache

from spacy_mln.lang.en.structure.lines import WORDS

_TIME = r"\d{1,2}:\d\d?(?::\d\d?)?(?:[.,]\d+)?(?: ?[AaPp]\.?[Mm]\.?|Z)?"
_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}"
_STAMP = rf"[\[(]?(?:{_DATE}(?:,? |T))?{_TIME}(?: ?(?:[-–]|-->) ?{_TIME})?[\])]?"
_WORD = r"[A-ZÀ-ÞĀ-Ž][\w.'’-]*"
_NAME = rf"{_WORD}(?: (?:(?:{'|'.join(WORDS['particles'])}) )*{_WORD}){{0,3}}"
_ROLE = rf"{_WORD}(?:,? (?:(?:of|and|for|the|&|--?|[–—]) )*{_WORD}){{0,7}}"
_LABEL = r"(?P<name>[^\W\d][\w.'’-]*(?: [\w.'’#-]+){0,3})"
_LINE_LABEL = rf"(?P<name>{_NAME}(?: \d\d?)?)"
_ADDRESS = r"(?:[<(\[] ?)?(?:mailto:)?[^\s@]+@[^\s@]+"
_DASH = r"(?: ?(?:--|[–—])| -)"
_AGENCY = r"(?: \([^)]+\)| /\S+/)"
_PLACE = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’ /-]{2,30}"
_DAY = r", [\w. ]{2,16}"
_WROTE = "(?:wrote|writes):$"
_BY = r"(?:(?:\w+ )?[Bb][Yy]:?|Author:|Photo:)"

# Each kind of line, in the order in which they are tried. A label with a `stamp` is hardly anything else.
_KINDS = [
    ("Header", r"(?P<field>(?i:from|to|cc|bcc|date|sent|subject|re|reply-to)):(?: |$)"),
    ("Attribution", rf"(?=.*:$)(?:.*?[\d,] (?:[AP]M,? )?)?(?P<name>{_NAME})(?: {_ADDRESS})? {_WROTE}"),
    ("Attribution", rf"(?:On .*|\S+@\S+) {_WROTE}"),
    ("Greeting", rf"(?i:{'|'.join(WORDS['greetings'])}),? (?P<name>{_NAME})(?:[,:!]|$| [-–—])"),
    ("Byline", rf"{_BY} (?P<name>{_NAME})(?:(?:[,;]| (?:and|in|on|for|\W)) .*)?(?<![.!?])$"),
    ("Byline", rf"(?P<name>{_NAME}) [|·•] .*(?<![.!?])$"),
    ("Time", rf"{_STAMP}$"),
    ("Label", rf"(?P<stamp>{_STAMP}) From {_LINE_LABEL}(?: [Tt]o [^:]+)? ?:"),
    (
        "Label",
        rf"(?P<stamp>{_STAMP} (?:[-–—|] )?)?[\[@]?{_LABEL}\]?(?: ?[(\[][^)\]]+[)\]]| {_TIME})?:(?= |$)",
    ),
    ("Label", rf"{_LINE_LABEL}(?:,|{_DASH}) {_ROLE}:(?= |$)"),
    ("Label", rf"(?P<stamp><v ){_LABEL}>"),
    ("Label", rf"(?P<stamp>(?:{_STAMP} )?<)[@+]?{_LABEL}>(?= )"),
    ("Label", rf"{_LINE_LABEL},? (?:[-–—] )?(?:\w+day at )?(?P<stamp>{_STAMP})$"),
    ("Label", rf"(?P<stamp>{_STAMP}) (?:[-–—|] )?{_LINE_LABEL}$"),
    ("Dateline", rf"{_PLACE}(?:{_DAY}){{0,3}}{_AGENCY}?{_DASH}(?!-| ?[a-z])"),
    ("Dateline", rf"{_NAME}(?:(?:{_DAY}){{1,3}}(?:(?<=\d)|{_AGENCY})|{_AGENCY}) (?:--?|[–—])(?!-| ?[a-z])"),
    ("Closing", rf"(?i:(?:\w+ ){{0,2}}(?:{'|'.join(WORDS['closings'])})(?: \w+){{0,2}}[,.!]?|--)$"),
    ("Greeting", rf"(?P<name>{_NAME}),$"),
    ("Name", rf"(?:[-–—~]{{1,2}} ?)?(?P<name>{_NAME})(?<![a-z]\.)(?<!-)$"),
]

# These are labels only where several take turns. Each is one style, and a text keeps to one.
_CUES = [
    r"(?P<name>[QA])\.(?= )",
    r"(?P<name>(?:[A-Z]{2,3}\. )?[A-Z][A-Z'’-]+(?: [A-Z][A-Z'’-]+){0,2})\.(?= )",
    rf"{_LINE_LABEL}(?: \([^)]+\)|{_DASH} {_ROLE})?(?<![.!?])$",
    rf"{_LINE_LABEL}{_DASH}(?= )",
]


@cache  # compiling them takes a tenth of a second, which plain prose need not wait for
def kind_patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(kind, re.compile(pattern)) for kind, pattern in _KINDS]


@cache
def cue_patterns() -> list[re.Pattern[str]]:
    return list(map(re.compile, _CUES))
