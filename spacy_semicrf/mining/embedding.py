"""Trains word2vec on segmented shards: once with segments as words, and once on plain tokens."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import RULE_DEFAULT, RULE_KEEP
from tqdm import tqdm

from .keys import JOINER, unescape
from .segments import MOST_COUNTED, read_shards

# Near neighbours tell what kind of thing a word is; far ones tell only the topic.
_WINDOW = 2
# Words more frequent than this are thinned. word2vec's 0.001 drops most of such cues as "in".
_SAMPLE = 0.01
_MOST_TOKENS = 500_000
# A smaller text keeps every token. A larger one drops those too rare to get a useful vector.
_SMALL_TEXT, _MIN_TOKEN_COUNT = 100_000, 3
# By default a text is read until about this many words have passed, within these epochs.
_WORDS_TO_READ, _EPOCHS = 60_000_000, (5, 20)


class _Progress(CallbackAny2Vec):
    def __init__(self, bar: tqdm) -> None:
        self.bar = bar

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.bar.update()


@dataclass(frozen=True)
class Embedder:
    shards: list[Path]
    scratch_file: Path
    threads: int
    epochs: int | None

    def segment_vectors(self, keys: list[str], width: int) -> np.ndarray:
        """Each has length 1. A segment that is not among the keys is context, as its tokens."""
        chosen = set(keys)
        texts = (
            " ".join([w if w in chosen else w.replace(JOINER, " ") for w in line.split()]) + "\n"
            for shard in read_shards(self.shards, "Joining segments")
            for line in shard.text.split("\n")
        )
        trained = self._train(texts, width, "Segment vectors", chosen)
        vectors = trained.vectors[[trained.key_to_index[key] for key in keys]]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def token_vectors(self, width: int) -> tuple[list[str], np.ndarray]:
        shards = read_shards(self.shards, "Listing tokens")
        texts = (shard.text.replace(JOINER, " ") for shard in shards)
        trained = self._train(texts, width, "Token vectors", ())
        tokens = [unescape(key) for key in trained.index_to_key[:_MOST_TOKENS]]
        return tokens, trained.vectors[:_MOST_TOKENS]

    def _train(
        self, texts: Iterable[str], width: int, title: str, kept: Collection[str]
    ) -> KeyedVectors:
        words = 0
        with self.scratch_file.open("w", encoding="utf-8", newline="\n") as file:
            for text in texts:
                file.write(text)
                words += text.count(" ") + 1
        is_small = words < _SMALL_TEXT
        epochs = self.epochs or int(np.clip(_WORDS_TO_READ // words, *_EPOCHS))
        with tqdm(None, title, epochs, unit=" epochs", delay=3) as bar:
            model = Word2Vec(
                corpus_file=str(self.scratch_file),
                vector_size=width,
                sg=1,
                window=_WINDOW,
                sample=_SAMPLE,
                min_count=1 if is_small else _MIN_TOKEN_COUNT,
                max_vocab_size=MOST_COUNTED + len(kept),
                trim_rule=lambda word, *_: RULE_KEEP if word in kept else RULE_DEFAULT,
                epochs=epochs,
                # Threads gain nothing on a small text, and one gives the same result each time.
                workers=1 if is_small else self.threads,
                callbacks=[_Progress(bar)],
            )
        # Skip-gram's vectors share a direction, which is most of a rare word's.
        model.wv.vectors -= model.wv.vectors.mean(axis=0) if len(model.wv) > 1 else 0
        return model.wv
