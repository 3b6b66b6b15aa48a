"""When the default learner and strategy do their slower work. Both depend on the count alone."""

LONGEST_EPOCH = 400
SINGLE_STEPS = 256
LONGEST_STRIDE = 32


def epoch(count: int) -> range:
    """The counts of answers around `count` that share one fresh start."""
    start = 0
    while (stop := start + min(start // 5 + 3, LONGEST_EPOCH)) <= count:
        start = stop
    return range(start, stop)


def stride(start: int) -> int:
    """How many answers are taken in at once, in the epoch that begins at `start`.

    A block costs little more than a single answer, and among hundreds of answers, the latest
    few barely move the next question. Predictions always use every answer.
    """
    return 1 if start < SINGLE_STEPS else min(start // 64, LONGEST_STRIDE)
