"""A project's state in words."""

import sys
from typing import TYPE_CHECKING, Any

from askless.errors import counted, listing

if TYPE_CHECKING:
    from askless.api import Project
    from askless.quality.accuracy import Accuracy
    from askless.quality.stopping import Advice
    from askless.results import Agreement, EstimateFields, Reading, Status, Updated

MOST_CLASSES_IN_A_MATRIX = 15


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def what_was_read(reading: Reading, items: int, answers: int | None = None) -> str:
    from askless.project.summary import in_words

    with_answers = "" if answers is None else f" and {counted(answers, 'answer')}"
    alerts = reading["alerts"]
    others = [line for line in in_words(reading) if line not in alerts]
    return "\n".join([*alerts, f"Read {counted(items, 'item')}{with_answers}.", *others])


def update_text(found: Updated) -> str:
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


def status_text(status: Status) -> str:
    lines = [
        f"{status['answered']:,} of {counted(status['items'], 'item')} answered,"
        f" {status['skipped']:,} skipped; strategy {status['strategy']}.",
        *(f"{count:>8,}  {name}" for name, count in status["counts"].items()),
    ]
    if guessed := status["guessed"]:
        lines.append(f"{counted(guessed, 'item')} came with a guess.")
    if picked := status["picked"]:
        lines.append(picked_text(picked))
    lines += [f"Equal items with different answers: {listing(ids)}." for ids in status["conflicts"]]
    lines += status["changes"]
    if disputed := status["disputed"]:
        lines.append(f"{counted(disputed, 'conflict')} open; see `askless agreement`.")
    if unmatched := status["unmatched"]:
        lines.append(f"{counted(unmatched, 'answer')} unmatched; see `askless export-answers`.")
    if advice := status["advice"]:
        lines.append(_advice_text(advice["stop"], advice["reason"]))
    if status["accuracy"] or status["audited"] or not status["aim"]:
        lines.append(_audit_text(status))
    return "\n".join(lines)


def _audit_text(status: Status) -> str:
    if not (accuracy := status["accuracy"]):
        if not status["audited"]:
            return "Accuracy is unknown until an audit is answered: see `askless audit`."
        return (
            f"An audit has {counted(status['audited'], 'answer')}, but what they show can't be"
            " worked out without the project's data and its learner."
        )
    sentences = [f"Audited accuracy {_in_words(accuracy)}."]
    if accuracy["unanswered"]:
        sentences.append(_on_unanswered(accuracy["unanswered"]))
    if accuracy["stale"]:
        sentences.append(f"Stale: {accuracy['stale']}")
    if guesses := accuracy["guesses"]:
        sentences.append(f"The guesses': {_in_words(guesses)}.")
    return " ".join(sentences)


def _in_words(estimate: EstimateFields) -> str:
    from askless.quality.intervals import Estimate

    return str(Estimate(estimate["estimate"], estimate["interval"], is_range=estimate["is_range"]))


def picked_text(count: int) -> str:
    return (
        f"Picked answers, such as mends, which change only labels like their own: {count:,}. If"
        " that is wrong, undo them and tell them again with --chosen."
    )


def _advice_text(stop: bool, reason: str) -> str:
    return f"{'You can stop' if stop else 'Keep going'}. {reason}"


def notice_advice(advice: Advice) -> None:
    notice(_advice_text(advice.stop, advice.reason))


def notice_the_aim(project: Project) -> None:
    """Say how any aim stands, as the last step may have brought or withdrawn the promise."""
    if project.progress()["aim"]:
        notice_advice(project.advice())


def _on_unanswered(count: int) -> str:
    return f"That allows for {counted(count, 'item')} skipped or passed over; answer them."


def accuracy_text(found: Accuracy) -> str:
    names = [str(label) for label in found.classes]
    lines = [f"Stale: {found.stale}"] if found.stale else []
    lines.append(f"All labels: {found}, from {counted(found.answers, 'audited item')}.")
    if not found.confusion:
        lines.append("An item counts as right only if all its labels are.")
    if found.unanswered:
        lines.append(_on_unanswered(found.unanswered))
    if found.exported:
        lines += ["\nIn the exported labels, with your answers:", *_by_class(found.exported, names)]
    lines += [f"\nThe model's alone: {found.model}.", *_by_class(found, names)]
    lines += _matrix(found, names, "predicted")
    if guesses := found.guesses:
        lines += [f"\nThe guesses themselves: {guesses}.", *_by_class(guesses, names)]
        lines += _matrix(guesses, names, "guessed")
        if guesses.mistakes:
            lines.append("\nThe guesses' commonest mistakes:")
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


def agreement_text(found: Agreement) -> str:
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
