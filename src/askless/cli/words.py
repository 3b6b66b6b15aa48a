"""A project's state in words."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from askless.errors import counted, listing

if TYPE_CHECKING:
    from askless.api import Project

MOST_CLASSES_IN_A_MATRIX = 15


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def what_was_read(reading: dict[str, Any]) -> str:
    from askless.project.summary import in_words

    answers = f" and {counted(reading['answered'], 'answer')}" if "answered" in reading else ""
    return "\n".join([f"Read {counted(reading['items'], 'item')}{answers}.", *in_words(reading)])


def update_text(found: dict[str, Any]) -> str:
    lines = [
        *found["notes"],
        f"The project has {counted(found['items'], 'item')}. Matched"
        f" {counted(found['by_id'], 'answer')} by id, and {found['by_content']:,} by content.",
    ]
    if lost := found["unmatched"]:
        lines.append(
            f"Could not match {counted(len(lost), 'answer')}, of the items"
            f" {listing(each['id'] for each in lost)}. They are kept: `askless export-answers --to"
            " table` writes them, and `askless undo` takes the update back."
        )
    return "\n".join(lines)


def status_text(status: dict[str, Any]) -> str:
    advice, accuracy = status["advice"], status["accuracy"]
    measured = "Accuracy is unknown until an audit is answered: see `askless audit`."
    if status["audited"]:
        measured = (
            f"An audit has {counted(status['audited'], 'answer')}, but what they show can't be"
            " worked out without the project's data and its learner."
        )
    if accuracy:
        measured = f"Audited accuracy {_in_words(accuracy)}."
        measured += f" {_on_unanswered(accuracy['unanswered'])}" * bool(accuracy["unanswered"])
        measured += f" Stale: {accuracy['stale']}" if accuracy["stale"] else ""
        if guesses := accuracy["guesses"]:
            measured += f" The guesses': {_in_words(guesses)}."
    lines = [
        f"{status['answered']:,} of {counted(status['items'], 'item')} answered,"
        f" {status['skipped']:,} skipped; strategy {status['strategy']}.",
        *(f"{count:>8,}  {name}" for name, count in status["counts"].items()),
        *[f"{counted(status['guessed'], 'item')} came with a guess."] * bool(status["guessed"]),
        *[picked_text(status["picked"] or 0)] * bool(status["picked"]),
        *(f"Equal items with different answers: {listing(ids)}." for ids in status["conflicts"]),
        *status["changes"],
        *[f"{counted(status['disputed'], 'conflict')} open; see `askless agreement`."]
        * bool(status["disputed"]),
        *[f"{counted(status['unmatched'], 'answer')} unmatched; see `askless export-answers`."]
        * bool(status["unmatched"]),
        advice_text(advice),
        *[measured] * bool(accuracy or status["audited"] or not status["aim"]),
    ]
    return "\n".join(lines)


def _in_words(estimate: dict[str, Any]) -> str:
    from askless.quality.intervals import Estimate

    return str(Estimate(estimate["estimate"], estimate["interval"], is_range=estimate["is_range"]))


def picked_text(count: int) -> str:
    return (
        f"Picked answers, such as mends, which change only labels like their own: {count:,}. If"
        " that is wrong, undo them and tell them again with --chosen."
    )


def advice_text(advice: dict[str, Any]) -> str:
    return f"{'You can stop' if advice['stop'] else 'Keep going'}. {advice['reason']}"


def notice_the_aim(project: Project) -> None:
    """After a step that may have brought the promise, or withdrawn it."""
    if project.progress()["aim"]:
        notice(advice_text(asdict(project.advice())))


def _on_unanswered(count: int) -> str:
    return f"That allows for {counted(count, 'item')} skipped or passed over; answer them."


def accuracy_text(found: Any) -> str:
    names = [str(label) for label in found.classes]
    lines = [
        *([f"Stale: {found.stale}"] if found.stale else []),
        f"All labels: {found}, from {counted(found.answers, 'audited item')}.",
        *["An item counts as right only if all its labels are."] * (not found.confusion),
        *[_on_unanswered(found.unanswered)] * bool(found.unanswered),
    ]
    if found.exported:
        lines += ["\nIn the exported labels, with your answers:", *_by_class(found.exported, names)]
    lines += [f"\nThe model's alone: {found.model}.", *_by_class(found, names)]
    lines += _matrix(found, names, "predicted")
    if guesses := found.guesses:
        lines += [f"\nThe guesses themselves: {guesses}.", *_by_class(guesses, names)]
        lines += _matrix(guesses, names, "guessed")
        lines += ["\nThe guesses' commonest mistakes:"] * bool(guesses.mistakes)
        lines += [
            f"{each} of {each.true} was guessed as {each.guess}." for each in guesses.mistakes
        ]
    return "\n".join(lines)


def _by_class(found: Any, names: list[str]) -> list[str]:
    width = max(map(len, [*names, "Class"]))
    lines = [f"{'Class':<{width}}  {'Precision':<27}Recall"]
    for name, precision, recall in zip(names, found.precision, found.recall, strict=True):
        lines.append(f"{name:<{width}}  {precision or '-'!s:<27}{recall or '-'}")
    return lines


def _matrix(found: Any, names: list[str], verb: str) -> list[str]:
    from askless.quality.accuracy import ON_WEIGHTS

    if not 0 < len(found.confusion) <= MOST_CLASSES_IN_A_MATRIX:
        return []
    lines = [f"\nAnswered (rows) and {verb} (columns, in the same order):"]
    for name, row in zip(names, found.confusion, strict=True):
        lines.append(f"{name:<{max(map(len, names))}}" + "".join(f"{count:>5}" for count in row))
    return [*lines, ON_WEIGHTS]


def agreement_text(found: dict[str, Any]) -> str:
    lines = [
        f"{' and '.join(pair['people'])} agree on {pair['agree']:.0%}"
        f" of {counted(pair['items'], 'item')}"
        + ("." if pair["kappa"] is None else f"; kappa {pair['kappa']:.2f}.")
        for pair in found["pairs"]
    ]
    for conflict in found["conflicts"]:
        views = (f"{who} says {name}" for who, name in conflict["answers"].items())
        lines.append(f"Item {conflict['id']}: {listing(views)}.")
    return "\n".join(lines) or "No item has two people's answers; see `askless label --overlap`."
