"""Time one loss and its gradient: on one CPU thread beside flash-semicrf and torch-struct, or with
`--device cuda` beside flash-semicrf's Triton kernels.

All get the one model that flash-semicrf can express: a segment scores the sum of its
tokens' scores and a bias for its length. Their losses are checked to agree.
"""

import timeit
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
import typer
from flash_semicrf import semi_crf_streaming_forward
from torch import Tensor
from torch_struct import SemiMarkov

from spacy_semicrf.lattice import Lattice, Segmentation


class Shape(NamedTuple):
    batch: int
    tokens: int
    reach: int
    labels: int


SMALL = Shape(32, 30, 10, 5)
# flash-semicrf has Triton kernels for a reach of 3 or more.
LARGER = Shape(256, 50, 6, 19), Shape(32, 512, 16, 32), Shape(8, 4096, 64, 8), Shape(32, 128, 8, 64)


def main(
    batch: int = SMALL.batch,
    tokens: int = SMALL.tokens,
    reach: int = SMALL.reach,
    labels: int = SMALL.labels,
    device: str = "cpu",
) -> None:
    """On a GPU, larger shapes follow the default one."""
    target, shape = torch.device(device), Shape(batch, tokens, reach, labels)
    if target.type == "cuda" and not torch.cuda.is_available():
        raise typer.BadParameter("torch finds no CUDA device.", param_hint="--device")
    torch.set_num_threads(1)
    if target.type != "cuda":
        _compare(shape, target)
        return
    with torch.cuda.device(target):
        print(torch.cuda.get_device_name())
        for each in (shape, *LARGER) if shape == SMALL else (shape,):
            print(f"\n{each}")
            _compare(each, target)


def _compare(shape: Shape, device: torch.device) -> None:
    batch, tokens, reach, labels = shape
    torch.manual_seed(0)
    sizes = (batch, tokens, labels), (reach, labels), (labels, labels)
    words, bias, transition = leaves = [torch.randn(x).to(device).requires_grad_() for x in sizes]
    host_lengths = np.full(batch, tokens)
    lengths = torch.as_tensor(host_lengths, device=device)
    # The gold segmentation has one token a segment.
    gold = torch.randint(labels, (batch, tokens)).to(device)
    known = Segmentation(gold.flatten().numpy(force=True), np.ones(batch * tokens, dtype=bool))
    ends = (torch.arange(tokens)[:, None] + torch.arange(1, reach + 1)).clamp(max=tokens).to(device)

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
        lattice = Lattice(scores, host_lengths, transition=transition)
        return -lattice.log_probability(known.mask(labels)).sum()

    def flash(sums: Tensor) -> Tensor:
        log_z = semi_crf_streaming_forward(sums, transition, bias, lengths, reach)
        return log_z.sum() - gold_score()

    def struct_input() -> Tensor:
        return torch.nn.functional.pad(segments()[..., None] + transition.T, (0, 0, 0, 0, 1, 0))

    def struct(edges: Tensor) -> Tensor:
        return SemiMarkov().logpartition(edges)[0].sum() - gold_score()

    contenders = [("spacy-semicrf", our_input, ours), ("flash-semicrf", running_sums, flash)]
    if device.type == "cpu":
        contenders.append(("torch-struct", struct_input, struct))
    expected = ours(our_input()).item()
    for name, make_input, loss in contenders:
        np.testing.assert_allclose(loss(make_input()).item(), expected, rtol=1e-4, err_msg=name)
    print(f"{'Milliseconds':<15}{'from its own input':>22}{'from token scores':>22}")
    for name, make_input, loss in contenders:
        ready = make_input().detach().requires_grad_()
        alone = _milliseconds(loss, ready.clone, [ready, transition])
        print(f"{name:<15}{alone:>22.2f}{_milliseconds(loss, make_input, leaves):>22.2f}")


def _milliseconds(
    loss: Callable[[Tensor], Tensor], make_input: Callable[[], Tensor], leaves: list[Tensor]
) -> float:
    def run() -> None:
        gradient, *_ = torch.autograd.grad(loss(make_input()), leaves)
        if gradient.is_cuda:
            torch.cuda.synchronize()

    timer = timeit.Timer(run)
    timer.timeit(1)  # Kernels compile on the first call.
    number, _ = timer.autorange()
    return 1000 * float(np.median(timer.repeat(3, number))) / number


if __name__ == "__main__":
    typer.run(main)
