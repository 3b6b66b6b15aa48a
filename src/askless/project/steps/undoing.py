"""Taking steps back and putting them back, and saying in words which step that was."""

from dataclasses import dataclass
from typing import Any

from askless.errors import AsklessError, counted
from askless.labels import name_of
from askless.labels.givers import check_name
from askless.project.open_project import OpenProject
from askless.store import Step

LONGEST_IN_WORDS = 60


@dataclass(frozen=True)
class StepSummary:
    """As text, it names the step: "Ann's import of 2,500 answers from labels.csv"."""

    number: int
    who: str | None
    time: str
    what: str
    item: Any = None
    """The id of the item that it was about, if it was about one."""
    is_note: bool = False

    def __str__(self) -> str:
        return f"{self.who}'s {self.what}" if self.who else f"the {self.what}"


def undo(
    project: OpenProject, of: str | int | None, who: str | None, key: str | None
) -> StepSummary:
    who, log = _owner(project, who), project.log
    with project.writing():
        if not (step := log.named_by(key)):
            if not (step := log.to_undo(who, of)):
                own = f" of {who}'s" if who else ""
                raise AsklessError(f"There is nothing{own} to undo; answer or skip an item first.")
            log.undo(step, who, key)
    return summary_of(project, step)


def redo(
    project: OpenProject, of: str | int | None, who: str | None, key: str | None
) -> StepSummary:
    who, log = _owner(project, who), project.log
    with project.writing():
        if not (step := log.named_by(key)):
            if not (step := log.to_redo(who, of)):
                own = f" of {who}'s" if who else ""
                raise AsklessError(f"There is nothing{own} to redo; that follows an undo.")
            log.redo(step, who, key)
    return summary_of(project, step)


def _owner(project: OpenProject, who: str | None) -> str | None:
    if who is not None and not check_name(who):  # With no name, anyone's step would be taken.
        raise AsklessError("The name is blank; give one, or leave it out for anyone's latest step.")
    return project.log.person(who)


def to_undo(project: OpenProject, who: str | None) -> StepSummary | None:
    step = project.log.to_undo(project.log.person(who))
    return summary_of(project, step) if step else None


def summary_of(project: OpenProject, step: Step) -> StepSummary:
    kind, row, value, _ = step.entries[0]
    item = None
    rows_still_there = project.log.pool_of(step).rows_shared_with(project.state.pool.datasets)
    if len(step.entries) == 1 and row is not None and row < rows_still_there:
        item = project.items.ids[row]

    def about(preposition: str) -> str:
        return "" if item is None else f" {preposition} item {_short(item)}"

    source = f" from {step.file}" if step.file else ""
    count = sum(entry.kind != "guesses" for entry in step.entries)
    match kind:
        case "answer" | "opinion" if step.file:
            what = f"import of {counted(count, 'answer')}{source}"
        case "answer" | "opinion" if count > 1:
            what = f"{count:,} answers that were given together"
        case "answer" | "opinion":
            what = f"answer {_short(name_of(value))}{about('for')}"
        case "skip":
            what = f"skip{about('of')}"
        case "unskip":
            what = "return of the skipped items"
        case "class":
            what = f"new class {_short(value)}"
        case "describe":
            what = f"description of {_short(value[0])}"
        case "key" | "colour":
            what = (
                f"{kind} for {_short(value[0])}" if count == 1 else f"{kind}s for {count} classes"
            )
        case "note":
            what = f"note{about('on')}"
        case "guesses":
            what = f"guesses from {value['source']}" if value else "withdrawal of the guesses"
        case "rename":
            what = f"renaming of {_short(value[0])} to {_short(value[1])}"
        case "remove":
            what = f"deletion of the class {_short(value)}"
        case "audit":
            what = f"audit of {counted(len(value['rows']), 'item')}"
        case "release":
            what = "release of the audit"
        case "aim":
            what = "end of the aim" if value is None else f"aim of {100 * value:g}%"
        case "items" if value.get("moves") is not None:
            what = f"update{source}"
        case _:
            what = f"addition of {counted(value['sizes'][-1], 'item')}{source}"
            if count > 1:
                what += f", with {counted(count - 1, 'answer')}"
    return StepSummary(step.number, step.who, step.time, what, item, is_note=kind == "note")


def _short(value: Any) -> str:
    text = str(value)
    return text if len(text) <= LONGEST_IN_WORDS else f"{text[: LONGEST_IN_WORDS - 3]}..."
