"""Turns bytes into text, however an editor or a spreadsheet saved them."""

import json
from pathlib import Path

from sandbox.errors import InputError

MAX_FILE_BYTES = 20 * 2**20
# Of the readings that are plausible, the lowest wins. Left to itself, the detector reads a lone
# UTF-8 euro sign as three Windows letters, and a short Western file as Chinese.
_SPREADSHEET_ENCODINGS = {"utf_8": 0, "cp1252": 1} | dict.fromkeys(
    ("utf_16", "utf_32", "utf_16_le", "utf_16_be"), 2
)


def unicode_encoding(start: bytes) -> str:
    """UTF-8, 16 or 32, marked or not, for the files that must be Unicode.

    The first four bytes tell, so a file can stream, and a sandbox starts without a detector.
    """
    return json.detect_encoding(start)


def decode_spreadsheet(data: bytes) -> str | None:
    """What a spreadsheet saved, as Unicode or Windows-1252. None if it is neither."""
    from charset_normalizer import from_bytes

    # Every byte must decode. Plausibility is judged on the heading, and so leniently that only
    # the zero bytes of UTF-16, read one at a time, fail it.
    readings = from_bytes(
        data,
        cp_isolation=list(_SPREADSHEET_ENCODINGS),
        steps=1,
        chunk_size=64,
        threshold=2.5,
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    best = min(readings, key=lambda each: _SPREADSHEET_ENCODINGS[each.encoding], default=None)
    return None if best is None else str(best)


def read_text(path: Path) -> str:
    """A suite's or a harness's file. Every line ends in a plain newline."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        data = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path}: this file is missing") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    try:
        text = data.decode(unicode_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not UTF-8; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
