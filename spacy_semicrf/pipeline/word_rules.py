"""Where a word may not end, and where it must."""

import re

import numpy as np
import regex

from ..models.characters import Characters
from ..models.folding import IS_SPACE, MAY_CLUSTER, NARROW

_LATIN = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff"
# What may fail late starts only where its run of characters does, which keeps the time linear.
_WHOLE = re.compile(
    rf"""(?=[0-9{_LATIN}])(?:
      (?i:(?:https?|ftp)://|www\.) [!#-;=?-Z\[\]_a-z~]* [A-Za-z0-9/=#_]    # URL
    | (?<![\w.%+-]) [\w.%+-]+ @ [A-Za-z0-9-]+ (?:\.[A-Za-z0-9-]+)+         # e-mail address
    | (?<![\w.-]) (?:[a-z0-9-]+\.)+ [a-z]{{2,}} (?![A-Za-z0-9])            # host or file name
    | (?<![\w:]) [0-9A-Fa-f]{{1,4}} (?::[0-9A-Fa-f]{{0,4}}){{1,6}} :[0-9A-Fa-f]{{1,4}}  # IPv6
    | \d{{4}}-\d\d?-\d\d?(?!\d) | \d\d?:\d\d(?!\d)                         # date, time
    | \d+ (?:[./]\d+)*                                                     # number, IPv4
    | [{_LATIN}] [0-9{_LATIN}]* (?:['’][{_LATIN}]+)?                       # Latin word
    )""",
    re.VERBOSE | re.ASCII,
)
_GRAPHEME = regex.compile(r"\X")


def narrow_text(characters: Characters) -> str:
    return characters.described[:, NARROW].tobytes().decode("utf-32-le")


def inside_graphemes(characters: Characters) -> np.ndarray:
    """Over all characters: those that continue what a reader sees as one."""
    inside = np.zeros(len(characters.described), dtype=bool)
    if np.count_nonzero(characters.described[:, MAY_CLUSTER]):
        inside[:] = True
        inside[
            [match.start() for match in _GRAPHEME.finditer("\n".join([*characters.texts, ""]))]
        ] = False
    return inside


def inside_whole_strings(characters: Characters) -> np.ndarray:
    """Over all characters: those that continue an address, a number or a Latin word."""
    inside = np.zeros(len(characters.described), dtype=bool)
    for match in _WHOLE.finditer(narrow_text(characters)):
        inside[match.start() + 1 : match.end()] = True
    return inside


def after_whitespace(characters: Characters) -> np.ndarray:
    after = np.ones(len(characters.described), dtype=bool)
    after[1:] = characters.described[:-1, IS_SPACE]
    return after
