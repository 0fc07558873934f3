"""Time one loss and its gradient beside flash-semicrf and torch-struct, on one CPU thread.

All three get the one model that flash-semicrf can express: a segment scores the sum of its
tokens' scores and a bias for its length. Their losses are checked to agree.
"""

import timeit
from collections.abc import Callable

import numpy as np
import torch
import typer
from flash_semicrf import semi_crf_streaming_forward
from torch import Tensor
from torch_struct import SemiMarkov

from spacy_semicrf.lattice import Lattice, Segmentation


def main(batch: int = 32, tokens: int = 30, reach: int = 10, labels: int = 5) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    shapes = (batch, tokens, labels), (reach, labels), (labels, labels)
    words, bias, transition = leaves = [torch.randn(shape, requires_grad=True) for shape in shapes]
    lengths = torch.full((batch,), tokens)
    # The gold segmentation has one token a segment.
    gold = torch.randint(labels, (batch, tokens))
    known = Segmentation(gold.flatten().numpy(), np.ones(batch * tokens, dtype=bool))
    ends = (torch.arange(tokens)[:, None] + torch.arange(1, reach + 1)).clamp(max=tokens)

    def running_sums() -> Tensor:
        return torch.nn.functional.pad(words.cumsum(1), (0, 0, 1, 0))

    def segments() -> Tensor:
        sums = running_sums()
        spans = sums.index_select(1, ends.flatten()).view(batch, tokens, reach, labels)
        return spans - sums[:, :-1, None] + bias

    def gold_score() -> Tensor:
        # Both peers sum over a label before the first token.
        first = transition.logsumexp(0)[gold[:, 0]].sum()
        emitted = (words + bias[0]).gather(2, gold[..., None]).sum()
        return first + emitted + transition[gold[:, :-1], gold[:, 1:]].sum()

    def ours() -> Tensor:
        scores = segments()
        scores[:, 0] += transition.logsumexp(0)
        lattice = Lattice(scores.flatten(0, 1), lengths, transition=transition)
        return -lattice.log_probability(known.mask(labels)).sum()

    def flash() -> Tensor:
        log_z = semi_crf_streaming_forward(running_sums(), transition, bias, lengths, reach)
        return log_z.sum() - gold_score()

    def struct() -> Tensor:
        edges = torch.nn.functional.pad(segments()[..., None] + transition.T, (0, 0, 0, 0, 1, 0))
        return SemiMarkov().logpartition(edges)[0].sum() - gold_score()

    expected, our_seconds = ours().item(), _seconds(ours, leaves)
    print(f"{'spacy-semicrf':<15}{our_seconds * 1000:>10.2f} ms")
    for name, loss in (("flash-semicrf", flash), ("torch-struct", struct)):
        np.testing.assert_allclose(loss().item(), expected, rtol=1e-4, err_msg=name)
        seconds = _seconds(loss, leaves)
        print(f"{name:<15}{seconds * 1000:>10.2f} ms{seconds / our_seconds:>10.0f}x")


def _seconds(loss: Callable[[], Tensor], leaves: list[Tensor]) -> float:
    timer = timeit.Timer(lambda: torch.autograd.grad(loss(), leaves))
    timer.timeit(1)  # Numba compiles on the first call.
    number, _ = timer.autorange()
    return float(np.median(timer.repeat(5, number))) / number


if __name__ == "__main__":
    typer.run(main)
