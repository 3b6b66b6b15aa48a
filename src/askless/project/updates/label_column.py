"""The answers in a project's own column of labels, when its data is added to or read again."""

from dataclasses import dataclass, field

from askless.errors import counted, listing
from askless.labels import Answer, Origin, classes_in, name_of
from askless.labels.classes import check_class_count
from askless.project.data.items import Items
from askless.project.history.state import State, Unmatched
from askless.project.starting import labels_in
from askless.sources import Source


def under_present_names(source: Source, column: str, state: State) -> dict[int, Answer]:
    """The column's answers by row. It still has the names of renamed and deleted classes."""
    labels = labels_in(source, column, [*state.classes.values(), *state.renamed], state.task)
    old = {
        str(label) for each in labels.values() for label in classes_in(each)
    } & state.renamed.keys()
    if not old:
        return labels
    for name in sorted(old):
        source.account.notes.append(
            f"In {column}, read {name} as {now}, which is its name now."
            if (now := state.renamed[name])
            else f"In {column}, passed over {name}, as that class was deleted."
        )

    def present(answer: Answer) -> Answer | None:
        names = (state.renamed.get(str(label), label) for label in classes_in(answer))
        kept = [state.classes.get(str(name), name) for name in names if name is not None]
        own = state.task.answer_with(kept)
        return None if own is None else state.task.check(own)

    return {row: own for row, answer in labels.items() if (own := present(answer)) is not None}


@dataclass
class ColumnEdits:
    """How the column differs from what it said when it was last read. Rows are the new ones."""

    new: dict[int, Answer] = field(default_factory=dict)
    corrected: dict[int, Answer] = field(default_factory=dict)
    outranked: list[int] = field(default_factory=list)
    """Where it now differs from an answer that a person gave, which stays."""
    erased: list[int] = field(default_factory=list)

    def notes(self, items: Items) -> list[str]:
        column, notes = items.fit.label_column, []

        def ids(rows: list[int]) -> str:
            return listing((items.ids[row] for row in rows), 20)

        if self.new:
            notes.append(f"Took {counted(len(self.new), 'new answer')} from {column}.")
        if self.corrected:
            count = counted(len(self.corrected), "corrected answer")
            notes.append(f"Took {count} from {column}, for {ids(list(self.corrected))}.")
        if self.outranked:
            notes.append(
                f"For {counted(len(self.outranked), 'item')}, {column} now differs from an answer"
                f" that was given in askless, which stays: {ids(self.outranked)}."
            )
        if self.erased:
            notes.append(
                f"For {counted(len(self.erased), 'item')}, {column} is now blank, but the answer"
                f" stays: {ids(self.erased)}."
            )
        return notes


def column_edits(
    state: State, items: Items, moves: dict[int, int], restored: dict[int, Unmatched]
) -> ColumnEdits:
    """`moves` go from earlier rows to those of `items`, by which the `restored` answers are."""
    standing = {
        new: (name, state.givers[old].origin, state.in_data.get(old))
        for old, new in moves.items()
        if (name := state.answer_of(old))
    }
    standing |= {
        row: (each.name, each.giver.origin, each.in_data) for row, each in restored.items()
    }
    column, edits = items.fit.label_column, ColumnEdits()
    for start, dataset in zip(items.starts.tolist(), items.datasets, strict=False):
        if not column or column not in dataset.shown.columns:
            continue
        labels = {
            start + r: a for r, a in under_present_names(dataset.shown, column, state).items()
        }
        for row, label in labels.items():
            if row not in standing:
                edits.new[row] = label
                continue
            name, origin, before = standing[row]
            if name_of(label) in (name, before):
                continue
            if origin is Origin.DATA:
                edits.corrected[row] = label
            else:
                edits.outranked.append(row)
        edits.erased += [
            row
            for row, (_, origin, _) in standing.items()
            if origin is Origin.DATA and start <= row < start + len(dataset) and row not in labels
        ]
    check_class_count([*state.classes, *edits.new.values(), *edits.corrected.values()])
    return edits
