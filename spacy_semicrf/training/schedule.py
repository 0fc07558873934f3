"""A run has a fixed number of steps, and the batch size adapts to the corpus.

So the learning rate can fall to zero at the last step, which is also evaluated.
"""

from collections.abc import Callable, Iterable, Iterator, Sized
from functools import partial
from itertools import count

from spacy.training import Example
from spacy.util import registry

_EVALUATIONS = 10
_FEWEST_BATCHES = 8
_WORDS_ASSUMED_OF_A_STREAM = 1_000_000
_WARM_UP = 0.05


@registry.batchers("semicrf.batch_by_corpus_size.v1")
def batch_by_corpus_size(scale: float) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of `scale * sqrt(words in the corpus)` words, on average."""
    return partial(_batches, scale=scale)


def _batches(examples: Iterable[Example], *, scale: float) -> Iterator[list[Example]]:
    words = sum(map(len, examples)) if isinstance(examples, Sized) else _WORDS_ASSUMED_OF_A_STREAM
    size = min(scale * words**0.5, words / _FEWEST_BATCHES)
    batch: list[Example] = []
    filled = 0
    for example in examples:
        if batch and filled + len(example) / 2 > size:
            yield batch
            batch, filled = [], 0
        batch.append(example)
        filled += len(example)
    if batch:
        yield batch


@registry.schedules("semicrf.warm_up_and_decay.v1")
def warm_up_and_decay(peak: float, max_steps: int | str) -> Iterable[float]:
    """A linear rise over the first twentieth, then a linear fall. With no end, a third of peak.

    `nlp.resume_training()` has no end: it passes "${training.max_steps}" uninterpolated.
    """
    for step in count(1):
        if isinstance(max_steps, str) or not max_steps:
            yield peak / 3 * min(step / 20, 1)
        else:
            progress = step / (max_steps + 2)
            yield peak * max(0.0, min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP)))


@registry.misc("semicrf.eval_frequency.v1")
def eval_frequency(max_steps: int, max_epochs: int) -> int:
    """`spacy train` does not evaluate at the end, so a short run must evaluate more often."""
    frequency = max_steps // _EVALUATIONS if max_steps else 200
    if max_epochs > 0:
        frequency = min(frequency, max_epochs * _FEWEST_BATCHES // 2)
    return max(frequency, 1)
