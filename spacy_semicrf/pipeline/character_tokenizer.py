"""A tokenizer for scripts without spaces, which needs no dictionary or other package."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab


class CharacterTokenizer(DummyTokenizer):
    """Every character is a token, but for a single space after another character."""

    unspaced = True

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        if " " not in text:
            return Doc(self.vocab, list(text), [False] * len(text))
        words: list[str] = []
        spaces: list[bool] = []
        for character in text:
            if character == " " and words and not spaces[-1]:
                spaces[-1] = True
            else:
                words.append(character)
                spaces.append(False)
        return Doc(self.vocab, words=words, spaces=spaces)


@registry.tokenizers("semicrf.CharacterTokenizer.v1")
def character_tokenizer() -> Callable[[Language], CharacterTokenizer]:
    return lambda nlp: CharacterTokenizer(nlp.vocab)
