"""A project's state in words."""

import sys
from typing import Any

from askless.errors import listing


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def what_was_read(status: dict[str, Any]) -> str:
    features = status["features"]
    lines = [
        f"Read {counted(status['items'], 'item')} and {counted(status['answered'], 'answer')}.",
        f"Learning from {counted(len(features), 'column')}: {listing(features)}.",
    ]
    if left_out := status["left_out"]:
        reasons = (f"{name} ({why})" for name, why in left_out.items())
        lines.append(f"Left out: {listing(reasons, 20)}.")
    if filled := status["filled"]:
        gaps = (f"{count:,} in {name}" for name, count in filled.items())
        lines.append(f"Filled cells that hold no finite number with the median: {listing(gaps)}.")
    return "\n".join(lines + status["notes"])


def status_text(status: dict[str, Any]) -> str:
    advice = status["advice"]
    lines = [
        f"{status['answered']:,} of {counted(status['items'], 'item')} answered,"
        f" {status['skipped']:,} skipped; strategy {status['strategy']}.",
        *(f"{count:>8,}  {name}" for name, count in status["counts"].items()),
        *(f"Equal items with different answers: {listing(ids)}." for ids in status["conflicts"]),
        f"{'You can stop' if advice['stop'] else 'Keep going'}. {advice['reason']}",
    ]
    return "\n".join(lines)
