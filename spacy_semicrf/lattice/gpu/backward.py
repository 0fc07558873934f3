"""The backward pass: each state's posterior is shared out among the ways into it."""

import triton
import triton.language as tl

from .tiles import ALREADY_OPEN, BEGIN, END, ENDED, INSIDE, JUST_OPENED, NEVER, share, with_chunk


@triton.jit
def _bounded_share(way: tl.tensor, enter: tl.tensor) -> tl.tensor:
    """After a sequence's last token `enter` means nothing, and its weight of 0 must win."""
    return share(tl.minimum(way, enter), enter)


@triton.jit
def _transition_shares(
    transition: tl.tensor,
    closed: tl.tensor,
    enter: tl.tensor,
    before: tl.tensor,
    N_LABELS: tl.constexpr,
) -> tl.tensor:
    """[before, labels]: what each label before contributes to entering each label.

    `closed` points to the states of the token before.
    """
    after = tl.arange(0, enter.shape[0])
    exists = (before[:, None] < N_LABELS) & (after < N_LABELS)
    scores = tl.load(transition + before[:, None] * N_LABELS + after, exists, NEVER)
    close = tl.load(closed + before, before < N_LABELS, NEVER)
    return _bounded_share(close[:, None] + scores, enter)


@triton.jit
def _share_out_entering(
    p_enter: tl.tensor,
    enter: tl.tensor,
    closed: tl.tensor,
    transition: tl.tensor,
    N_LABELS: tl.constexpr,
    LABELS: tl.constexpr,
    CHUNK: tl.constexpr,
) -> tl.tensor:
    """The posteriors of closing each label at the token before."""
    if transition is None:
        labels = tl.arange(0, LABELS)
        close = tl.load(closed + labels, labels < N_LABELS, NEVER)
        p_close = tl.sum(p_enter, 0) * _bounded_share(close, enter)
    else:
        chunks = tl.full([LABELS // CHUNK, CHUNK], 0.0, tl.float64)
        for first_label in range(0, N_LABELS, CHUNK):
            before = first_label + tl.arange(0, CHUNK)
            parts = _transition_shares(transition, closed, enter, before, N_LABELS)
            chunks = with_chunk(chunks, first_label, tl.sum(parts * p_enter, 1))
        p_close = tl.reshape(chunks, [LABELS])
    return p_close


@triton.jit(do_not_specialize=["n_tokens", "reach"])
def backward(
    transition: tl.tensor,
    offsets: tl.tensor,
    totals: tl.tensor,
    enters: tl.tensor,
    closes: tl.tensor,
    shares: tl.tensor,
    weights: tl.tensor,
    posteriors: tl.tensor,
    p_enters: tl.tensor,
    n_tokens: tl.tensor,
    reach: tl.tensor,
    N_LABELS: tl.constexpr,
    LABELS: tl.constexpr,
    CHUNK: tl.constexpr,
    SLOTS: tl.constexpr,
    HAS_LONG: tl.constexpr,
) -> None:
    """Write posteriors, times `weights` [masks, sequences], over the zeros of two outputs.

    `posteriors` [masks, N, L + 3, Y] gets those of `segment` and then of `long`. With
    `transition`, `p_enters` [masks, N, Y] gets those of entering a label from another.
    """
    sequence, mask = tl.program_id(0), tl.program_id(1).to(tl.int64)
    program = mask * tl.num_programs(0) + sequence
    first, total = tl.load(offsets + sequence), tl.load(totals + program)
    length = tl.where(total > NEVER, tl.load(offsets + sequence + 1) - first, 0).to(tl.int32)
    first_row = mask * n_tokens + first
    slots, labels = tl.arange(0, SLOTS)[:, None], tl.arange(0, LABELS)
    is_label = labels < N_LABELS

    last_cells = (first_row + length - 1) * N_LABELS + labels
    last_close = tl.load(closes + last_cells, labels < tl.where(length > 0, N_LABELS, 0), NEVER)
    p_last = tl.load(weights + program) * share(last_close, total)
    next_enter = tl.full([LABELS], NEVER, tl.float64)
    p_enter = tl.full([LABELS], 0.0, tl.float64)
    p_opened = tl.full([LABELS], 0.0, tl.float64)
    # That a segment starts at each slot's token, of those seen so far; and that a long one does
    p_started = tl.full([SLOTS, LABELS], 0.0, tl.float64)
    p_long = tl.full([SLOTS, LABELS], 0.0, tl.float64)
    for steps_back in range(length):
        step = length - 1 - steps_back
        row = first_row + step
        ages = (step - slots) & (SLOTS - 1)
        is_new, is_short = ages == 0, (ages < reach) & (ages <= step) & is_label
        ways, cells = row * (reach + 3) * N_LABELS + labels, row * N_LABELS + labels
        long_ways = ways + reach * N_LABELS

        # All of a step's loads are made together, so that it waits for memory once.
        short_shares = tl.load(shares + ways + ages * N_LABELS, is_short, 0.0)
        enter = tl.load(enters + cells, is_label, NEVER)
        if HAS_LONG:
            ended_share = tl.load(shares + long_ways + ENDED * N_LABELS, is_label, 0.0)
            just_share = tl.load(shares + long_ways + JUST_OPENED * N_LABELS, is_label, 0.0)
            already_share = tl.load(shares + long_ways + ALREADY_OPEN * N_LABELS, is_label, 0.0)

        closed = closes + row * N_LABELS
        p_close = _share_out_entering(
            p_enter, next_enter, closed, transition, N_LABELS, LABELS, CHUNK
        )
        p_close = tl.where(steps_back == 0, p_last, p_close)
        p_short = p_close * short_shares
        tl.store(posteriors + ways - ages * (reach + 2) * N_LABELS, p_short, is_short)
        p_started += p_short
        if HAS_LONG:
            p_ended, p_already = p_close * ended_share, p_opened * already_share
            p_just_opened = tl.where(ages == reach - 1, p_opened * just_share, 0.0)
            p_started += p_just_opened
            p_long += p_just_opened
            p_begin = tl.sum(tl.where(is_new, p_long, 0.0), 0)
            p_long = tl.where(is_new, 0.0, p_long)
            p_inside = p_already + tl.sum(p_long, 0)
            tl.store(posteriors + long_ways + BEGIN * N_LABELS, p_begin, is_label)
            tl.store(posteriors + long_ways + INSIDE * N_LABELS, p_inside, is_label)
            tl.store(posteriors + long_ways + END * N_LABELS, p_ended, is_label)
            p_opened = p_already + p_ended
        p_enter = tl.sum(tl.where(is_new, p_started, 0.0), 0)
        p_started = tl.where(is_new, 0.0, p_started)
        next_enter = enter
        if transition is not None:
            tl.store(p_enters + cells, tl.where(step > 0, p_enter, 0.0), is_label)


@triton.jit(do_not_specialize=["n_rows"])
def count_transitions(
    transition: tl.tensor,
    enters: tl.tensor,
    closes: tl.tensor,
    p_enters: tl.tensor,
    counts: tl.tensor,
    n_rows: tl.tensor,
    N_LABELS: tl.constexpr,
    LABELS: tl.constexpr,
    CHUNK: tl.constexpr,
) -> None:
    """Fill `counts` [parts, Y, Y], whose sum is the transitions' posteriors. The parts share
    the `n_rows` tokens of all masks in turn, and a program has one chunk of a part's rows."""
    part, before = tl.program_id(0).to(tl.int64), tl.program_id(1) * CHUNK + tl.arange(0, CHUNK)
    labels = tl.arange(0, LABELS)
    is_label = labels < N_LABELS
    count = tl.full([CHUNK, LABELS], 0.0, tl.float64)
    for row in range(1 + part, n_rows, tl.num_programs(0)):
        enter = tl.load(enters + row * N_LABELS + labels, is_label, NEVER)
        p_enter = tl.load(p_enters + row * N_LABELS + labels, is_label, 0.0)
        closed = closes + (row - 1) * N_LABELS
        count += p_enter * _transition_shares(transition, closed, enter, before, N_LABELS)
    cells = (part * N_LABELS + before[:, None]) * N_LABELS + labels
    tl.store(counts + cells, count, (before < N_LABELS)[:, None] & is_label)
