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

    def our_input() -> Tensor:
        scores = segments()
        scores[:, 0] += transition.logsumexp(0)
        return scores.flatten(0, 1)

    def ours(scores: Tensor) -> Tensor:
        lattice = Lattice(scores, lengths, transition=transition)
        return -lattice.log_probability(known.mask(labels)).sum()

    def flash(sums: Tensor) -> Tensor:
        log_z = semi_crf_streaming_forward(sums, transition, bias, lengths, reach)
        return log_z.sum() - gold_score()

    def struct_input() -> Tensor:
        return torch.nn.functional.pad(segments()[..., None] + transition.T, (0, 0, 0, 0, 1, 0))

    def struct(edges: Tensor) -> Tensor:
        return SemiMarkov().logpartition(edges)[0].sum() - gold_score()

    expected = ours(our_input()).item()
    print(f"{'Milliseconds':<15}{'from its own input':>22}{'from token scores':>22}")
    for name, make_input, loss in (
        ("spacy-semicrf", our_input, ours),
        ("flash-semicrf", running_sums, flash),
        ("torch-struct", struct_input, struct),
    ):
        np.testing.assert_allclose(loss(make_input()).item(), expected, rtol=1e-4, err_msg=name)
        ready = make_input().detach().requires_grad_()
        alone = _milliseconds(loss, ready.clone, [ready, transition])
        print(f"{name:<15}{alone:>22.2f}{_milliseconds(loss, make_input, leaves):>22.2f}")


def _milliseconds(
    loss: Callable[[Tensor], Tensor], make_input: Callable[[], Tensor], leaves: list[Tensor]
) -> float:
    timer = timeit.Timer(lambda: torch.autograd.grad(loss(make_input()), leaves))
    timer.timeit(1)  # Numba compiles on the first call.
    number, _ = timer.autorange()
    return 1000 * float(np.median(timer.repeat(3, number))) / number


if __name__ == "__main__":
    typer.run(main)
