"""The forward pass, summing or maximising, and the walk back along the best path.

The states are those of the CPU's kernels. `long` and `transition` may be None.
"""

import triton
import triton.language as tl

from .tiles import (
    ALREADY_OPEN,
    BEGIN,
    END,
    ENDED,
    INSIDE,
    JUST_OPENED,
    NEVER,
    SINGLE,
    share,
    with_chunk,
)


@triton.jit
def _over_labels(
    ways: tl.tensor, labels: tl.tensor, N_LABELS: tl.constexpr, MAXIMISE: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """Combine the ways along their first axis. When maximising, also give the first best label."""
    total = tl.max(ways, 0)
    if MAXIMISE:
        best = tl.min(tl.where(ways == total, labels, N_LABELS - 1), 0)
    else:
        total += tl.log(tl.maximum(tl.sum(share(ways, total), 0), 1.0))
        best = tl.full(total.shape, 0, tl.int32)
    return total, best


@triton.jit
def _enter(
    close: tl.tensor,
    transition: tl.tensor,
    N_LABELS: tl.constexpr,
    LABELS: tl.constexpr,
    CHUNK: tl.constexpr,
    MAXIMISE: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor]:
    """For each label, the score of entering it and the best label to come from."""
    labels = tl.arange(0, LABELS)
    if transition is None:
        total, best = _over_labels(close, labels, N_LABELS, MAXIMISE)
        enter = tl.full([LABELS], total, tl.float64)
        previous = tl.full([LABELS], best, tl.int32)
    else:
        totals = tl.full([LABELS // CHUNK, CHUNK], NEVER, tl.float64)
        bests = tl.full([LABELS // CHUNK, CHUNK], 0, tl.int32)
        before = labels[:, None]
        for first_label in range(0, N_LABELS, CHUNK):
            after = first_label + tl.arange(0, CHUNK)[None, :]
            exists = (before < N_LABELS) & (after < N_LABELS)
            scores = tl.load(transition + before * N_LABELS + after, exists, NEVER)
            total, best = _over_labels(close[:, None] + scores, before, N_LABELS, MAXIMISE)
            totals = with_chunk(totals, first_label, total)
            if MAXIMISE:
                bests = with_chunk(bests, first_label, best)
        enter, previous = tl.reshape(totals, [LABELS]), tl.reshape(bests, [LABELS])
    return enter, previous


@triton.jit(do_not_specialize=["n_tokens", "reach"])
def forward(
    segment: tl.tensor,
    long: tl.tensor,
    transition: tl.tensor,
    allowed: tl.tensor,
    offsets: tl.tensor,
    totals: tl.tensor,
    enters: tl.tensor,
    closes: tl.tensor,
    shares: tl.tensor,
    last_labels: tl.tensor,
    n_tokens: tl.tensor,
    reach: tl.tensor,
    N_LABELS: tl.constexpr,
    LABELS: tl.constexpr,
    CHUNK: tl.constexpr,
    SLOTS: tl.constexpr,
    MAXIMISE: tl.constexpr,
) -> None:
    """Fill `totals` [masks, sequences], and `enters` and `closes` [masks, N, Y].

    When summing, those two get the states' scores, and `shares` [masks, N, L + 3, Y] what each
    way contributes to its state. When maximising, they get the label before and the step at
    which the segment started, and `last_labels` the label that each best path ends with.
    """
    sequence, mask = tl.program_id(0), tl.program_id(1).to(tl.int64)
    first = tl.load(offsets + sequence)
    length = (tl.load(offsets + sequence + 1) - first).to(tl.int32)
    slots, labels = tl.arange(0, SLOTS)[:, None], tl.arange(0, LABELS)
    is_label = labels < N_LABELS

    close = tl.full([LABELS], NEVER, tl.float64)
    opened = tl.full([LABELS], NEVER, tl.float64)
    opened_at = tl.full([LABELS], 0, tl.int32)
    # Each slot's score on entering, while the mask lets it go on; and that plus its long scores
    entered = tl.full([SLOTS, LABELS], NEVER, tl.float64)
    running = tl.full([SLOTS, LABELS], NEVER, tl.float64)
    for step in range(length):
        token = first + step
        row = mask * n_tokens + token
        ages = (step - slots) & (SLOTS - 1)
        is_new, is_short = ages == 0, (ages < reach) & is_label

        # Loads come first and stay untouched, to travel while the transitions are combined.
        diagonal = ages * (1 - reach) * N_LABELS + labels
        short_scores = segment + token * reach * N_LABELS + diagonal
        scores = tl.load(short_scores, is_short & (ages <= step), NEVER)
        roles = allowed + row * (4 * N_LABELS) + labels
        may_begin = tl.load(roles + BEGIN * N_LABELS, is_label, 0)
        may_go_on = tl.load(roles + INSIDE * N_LABELS, is_label, 0)
        may_end = tl.load(roles + END * N_LABELS, is_label, 0)
        may_be_single = tl.load(roles + SINGLE * N_LABELS, is_label, 0)
        if long is not None:
            long_scores = long + token * (3 * N_LABELS) + labels
            begin = tl.load(long_scores + BEGIN * N_LABELS, is_label, NEVER)
            inside = tl.load(long_scores + INSIDE * N_LABELS, is_label, NEVER)
            end = tl.load(long_scores + END * N_LABELS, is_label, NEVER)

        enter, previous = _enter(close, transition, N_LABELS, LABELS, CHUNK, MAXIMISE)
        enter = tl.where(step == 0, 0.0, enter)
        may_begin, may_go_on = may_begin != 0, may_go_on != 0
        may_end, may_be_single = may_end != 0, may_be_single != 0
        single, begun = tl.where(may_be_single, enter, NEVER), tl.where(may_begin, enter, NEVER)
        ways = tl.where(is_new, single, tl.where(may_end, entered, NEVER)) + scores
        entered = tl.where(is_new, begun, tl.where(may_go_on, entered, NEVER))
        best_short = tl.max(ways, 0)
        close = best_short
        if long is not None:
            ended = tl.where(may_end, opened + end, NEVER)
            close = tl.maximum(best_short, ended)
            inside = tl.where(may_go_on, inside, NEVER)
            running = tl.where(is_new, begun + begin, running + inside)
            just_opened = tl.max(tl.where(ages == reach - 1, running, NEVER), 0)
            already_open = opened + inside
            opened = tl.maximum(just_opened, already_open)

        cells = row * N_LABELS + labels
        if MAXIMISE:
            # As on the CPU, a tie goes to the shorter segment.
            start = tl.max(tl.where(ways == best_short, step - ages, 0), 0)
            if long is not None:
                start = tl.where(ended > best_short, opened_at, start)
                opened_at = tl.where(just_opened >= already_open, step - reach + 1, opened_at)
            tl.store(enters + cells, previous, is_label)
            tl.store(closes + cells, start, is_label)
        else:
            row_shares = shares + row * (reach + 3) * N_LABELS + labels
            parts = share(ways, close)
            whole = tl.sum(parts, 0)
            if long is not None:
                ended_part = share(ended, close)
                whole += ended_part
            whole = tl.maximum(whole, 1.0)  # It is less only where there is no way at all.
            close += tl.log(whole)
            scale = 1.0 / whole
            tl.store(row_shares + ages * N_LABELS, parts * scale, is_short)
            if long is not None:
                just_part, already_part = share(just_opened, opened), share(already_open, opened)
                both = tl.maximum(just_part + already_part, 1.0)
                opened += tl.log(both)
                long_shares = row_shares + reach * N_LABELS
                tl.store(long_shares + ENDED * N_LABELS, ended_part * scale, is_label)
                tl.store(long_shares + JUST_OPENED * N_LABELS, just_part / both, is_label)
                tl.store(long_shares + ALREADY_OPEN * N_LABELS, already_part / both, is_label)
            tl.store(enters + cells, enter, is_label)
            tl.store(closes + cells, close, is_label)

    program = mask * tl.num_programs(0) + sequence
    total, last_label = _over_labels(close, labels, N_LABELS, MAXIMISE)
    tl.store(totals + program, tl.where(length > 0, total, 0.0))
    if MAXIMISE:
        tl.store(last_labels + program, last_label)


@triton.jit
def backtrace(
    offsets: tl.tensor,
    totals: tl.tensor,
    enters: tl.tensor,
    closes: tl.tensor,
    last_labels: tl.tensor,
    labels: tl.tensor,
    starts: tl.tensor,
    N_LABELS: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """From what `forward` maximised, write the path of each sequence that has one."""
    sequence = tl.program_id(0)
    first, stop = tl.load(offsets + sequence), tl.load(offsets + sequence + 1)
    stop = tl.where(tl.load(totals + sequence) > NEVER, stop, first)
    label = tl.load(last_labels + sequence)
    while stop > first:
        start = first + tl.load(closes + (stop - 1) * N_LABELS + label)
        for block_start in range(start, stop, BLOCK):
            tokens = block_start + tl.arange(0, BLOCK).to(tl.int64)
            tl.store(labels + tokens, label, tokens < stop)
            tl.store(starts + tokens, tokens == start, tokens < stop)
        label = tl.load(enters + start * N_LABELS + label)
        stop = start
