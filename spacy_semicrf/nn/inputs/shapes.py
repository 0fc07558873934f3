from itertools import groupby


class _CharacterKinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isalpha():
            self[code] = "X" if character.isupper() else "x"
        else:
            self[code] = "0" if character.isdigit() else character
        return self[code]


_CHARACTER_KINDS = _CharacterKinds()


def shape_of(word: str) -> str:
    """Such as Xx for "London", and 0.0 for "3.14"."""
    return "".join([kind for kind, _ in groupby(word.translate(_CHARACTER_KINDS))])
