"""Each class's count and share in each group of items, such as a well."""

from functools import reduce

import numpy as np
import polars as pl

from askless.arrays import Floats, Indices
from askless.errors import AsklessError
from askless.execution import run_tasks
from askless.project import OpenProject
from askless.project.data.border import notes_on_uncounted
from askless.project.data.items import Items
from askless.project.data.wells import has_wells, well_numbers
from askless.project.predicting import judge, pool_spans
from askless.quality.audits import audited
from askless.quality.shares import GroupedAudit, Tallies, class_shares, with_wells_as_replicates
from askless.readers.images.cells.further import TOUCHES_BORDER
from askless.screen import column_for
from askless.screen.enrichment import enrichment
from askless.sources import Source
from askless.sources.spelling import parse_numbers
from askless.sources.table import column_of
from askless.sources.unused import Unused

MOST_COUNTS = 200_000
NO_ANSWERS = "No answer has checked the model yet, so there are no intervals."
NO_AUDIT = "These intervals rest on the model's own doubts; an audit would narrow them."


def counts(project: OpenProject, by: str | list[str]) -> pl.DataFrame:
    basis = project.log.position, repr(by)
    return project.remember("counts", basis, lambda: _counts(project, by)).clone()


def _counts(project: OpenProject, by: str | list[str]) -> pl.DataFrame:
    state, items = project.state, project.items
    source = items.datasets[0].shown
    names = [source.column_named(name) for name in ([by] if isinstance(by, str) else by)]
    uncounted = np.empty(0, int) if TOUCHES_BORDER in names else items.uncounted
    groups, group_of = _group(items, names, uncounted)
    classes = list(state.classes.values())
    if groups.height * len(classes) > MOST_COUNTS:
        raise AsklessError(f"That makes over {MOST_COUNTS:,} counts; count by fewer groups.")
    is_by_treatment = has_wells(items) and any(_is_a_treatment(source, name) for name in names)
    wells = well_numbers(items) + 1 if is_by_treatment else np.zeros(len(items), int)
    # A part is the items of one group in one well.
    parts, part_of = np.unique(group_of * (wells.max() + 1) + wells, return_inverse=True)
    by_part = _tallies(project, part_of, len(parts))
    _, starts = np.unique(parts // (wells.max() + 1), return_index=True)
    tallies = Tallies(
        answered=np.add.reduceat(by_part.answered, starts),
        labelled=np.add.reduceat(by_part.labelled, starts),
        strays=np.add.reduceat(by_part.strays, starts),
        missed=np.add.reduceat(by_part.missed, starts),
        confusion=by_part.confusion,
    )
    flags = project.task.flags(state.decisions_for(state.taught.values()), len(classes))
    foreseen = np.isin(list(state.classes), list(project.foreseen))
    # A class that the model knows only by guesses or by its name counts as having one answer.
    taught = np.maximum(flags.sum(axis=0), foreseen)
    audit = None
    note = NO_AUDIT if len(flags) else NO_ANSWERS
    if state.audited and (found := audited(project)):
        note = found.stale or ""
        if state.audits[-1].items == len(items):
            audit = GroupedAudit(found, group_of[found.rows])
    total = tallies.answered + tallies.labelled
    if project.task.is_multi_label:
        share, low, high, scores, why_not = _label_by_label(
            project, tallies, taught, group_of, groups.height, audit
        )
    else:
        share, low, high = class_shares(tallies, taught, audit)
        scores, why_not = _enrichment(total, groups.height)
    if is_by_treatment:
        counted = by_part.answered + by_part.labelled
        low, high = with_wells_as_replicates(
            share, low, high, counted, np.bincount(part_of), starts
        )
    if not audit and not len(flags):
        low[:] = high[:] = np.nan
    if not audit and (unlearnt := taught == 0).any() and tallies.labelled.any():
        low[:, unlearnt] = high[:, unlearnt] = np.nan
        note += " A class with no answer has no interval."
    columns = {"count": total, "share": share, "low": low, "high": high, "enrichment": scores}
    columns = {name: values[: groups.height] for name, values in columns.items()}
    notes = [note.strip(), why_not if names else None, *notes_on_uncounted(len(uncounted))]
    table = groups[np.arange(groups.height).repeat(len(classes))]
    table = table.rename(lambda n: f"{n} (data)" if n in (*columns, "class", "note") else n)
    return table.with_columns(
        column_of("class", classes * groups.height),
        pl.Series("count", columns["count"].ravel()),
        *(
            pl.Series(n, v.ravel().astype(float).round(4), nan_to_null=True)
            for n, v in columns.items()
            if n != "count"
        ),
        note=pl.lit(" ".join(filter(None, notes))),
    ).drop(" group")


def _enrichment(counts: Indices, shown: int) -> tuple[Floats, str | None]:
    """Among the first `shown` groups. Any other gets NaN."""
    scores = np.full(counts.shape, np.nan)
    scores[:shown], why_not = enrichment(counts[:shown])
    return scores, why_not


def _is_a_treatment(source: Source, name: str) -> bool:
    is_named = any(column_for(role, [name]) for role in ("control", "compound", "dose"))
    return is_named or source.reserved.get(name) is Unused.PLATE_MAP


def _label_by_label(
    project: OpenProject,
    tallies: Tallies,
    taught: Indices,
    group_of: Indices,
    shown: int,
    audit: GroupedAudit | None,
) -> tuple[Floats, Floats, Floats, Floats, str | None]:
    """With several labels an item, each label parts the items into two classes by itself."""
    state, groups = project.state, len(tallies.answered)
    answered = np.bincount(group_of[list(state.all_answers)], minlength=groups)
    others = np.bincount(group_of, minlength=groups) - answered
    columns, why_not = [], None
    for code in range(len(taught)):
        own, labelled, strays, missed = (each[:, code] for each in tallies[:4])
        rest = others - labelled
        confusion = [
            [(rest - missed).sum(), strays.sum()],
            [missed.sum(), (labelled - strays).sum()],
        ]
        two = Tallies(
            answered=np.c_[answered - own, own],
            labelled=np.c_[rest, labelled],
            strays=np.c_[missed, strays],
            missed=np.c_[strays, missed],
            confusion=np.array(confusion).clip(0),
        )
        learnt = np.array([max(len(state.taught) - taught[code], 1), taught[code]])
        part = audit._replace(found=audit.found.of_class(code)) if audit else None
        scores, why_not = _enrichment(two.answered + two.labelled, shown)
        columns.append([each[:, 1] for each in (*class_shares(two, learnt, part), scores)])
    share, low, high, scores = np.reshape(columns, (-1, 4, groups)).transpose(1, 2, 0)
    return share, low, high, scores, why_not


def _tallies(project: OpenProject, group_of: Indices, groups: int) -> Tallies:
    from scipy.sparse import csr_array

    state, judged, task = project.state, judge(project), project.task
    rows, width = np.array(list(state.all_answers), int), len(state.classes)
    answered = np.zeros((groups, width), int)
    np.add.at(
        answered, group_of[rows], task.flags(state.decisions_for(state.all_answers.values()), width)
    )

    def summed(values: Floats, by: Indices) -> Floats:
        return csr_array((np.ones(len(by)), (by, np.arange(len(by)))), (groups, len(by))) @ values

    def tally(span: slice) -> Floats:
        own = np.arange(span.start, span.stop)
        is_open, found = ~np.isin(own, rows), judged(own)
        chances, group = found.chances[is_open, :width], group_of[span][is_open]
        given = task.flags(found.decided[is_open], width).astype("f4")
        kinds = (given, given * (1 - chances), chances * (1 - given))
        return np.vstack([*(summed(each, group) for each in kinds), chances.T @ given])

    jobs = pool_spans(project, len(group_of))
    total = reduce(np.add, run_tasks(tally, jobs, "Counting", project.home.scheduler))
    labelled, strays, missed, confusion = np.split(total, groups * np.arange(1, 4))
    return Tallies(answered, labelled.round().astype(int), strays, missed, confusion)


def _group(items: Items, names: list[str], uncounted: Indices) -> tuple[pl.DataFrame, Indices]:
    """The distinct values of some columns, numbered as " group", and each item's number.

    The `uncounted` rows get the number after the last. They must have a group, though it is not
    shown, because an audit is a sample of them too.
    """
    is_counted = np.ones(len(items), bool)
    is_counted[uncounted] = False
    if not names:
        return pl.DataFrame({" group": [0]}), np.where(is_counted, 0, 1)
    parts = (items.frame(np.arange(span.start, span.stop), names) for span in items.parts())
    values = pl.concat(parts, how="diagonal_relaxed")
    groups = values.filter(is_counted).unique()
    order = [key for name in names for key in (parse_numbers(groups[name])[0], groups[name])]
    groups = groups.sort([pl.lit(key) for key in order], nulls_last=True).with_row_index(" group")
    joined = values.join(groups, names, "left", nulls_equal=True, maintain_order="left")
    return groups, np.where(is_counted, joined[" group"].to_numpy(), groups.height).astype(int)
