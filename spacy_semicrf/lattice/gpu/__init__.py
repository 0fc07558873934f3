"""The Triton kernels. Importing this package's modules imports Triton.

One program walks one sequence under one mask, in float64. The segments under way are a ring of
[SLOTS, LABELS] registers: the one that starts at step s of the sequence has slot s % SLOTS.

No kernel loads from an array that it stores to, and no element is stored twice. So there is no
need for barriers or atomics. Keep it so: Triton's interpreter cannot show a race.
"""
