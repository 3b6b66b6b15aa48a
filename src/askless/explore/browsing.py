"""Lists of the items that pass a filter. A large pool is looked through a moment at a time."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from askless.arrays import Array, Floats, Indices, Mask
from askless.errors import check_choice, check_count
from askless.execution import spans
from askless.explore import finding
from askless.explore.display import most_extreme
from askless.explore.fields import rows_in_wells
from askless.explore.filters import Filter, checked_test, have_words, pass_tests, sorted_rows
from askless.explore.glimpses import field, glimpses, telling_columns
from askless.explore.map import within_lasso
from askless.labels import Origin, differ
from askless.project import OpenProject
from askless.project.predicting import chances
from askless.project.progress import check_is_prepared
from askless.project.steps.notes import as_one_text
from askless.quality.guesses import guessed, guesses_of, is_guessed_as
from askless.quality.slips import doubtful
from askless.results import FoundItems, ListedItem

# No call holds the project for much longer than this, so that nobody's key has to wait.
SECONDS_IN_A_CALL = 0.1
VALUES_AT_ONCE = 400_000
ROWS_PREDICTED_AT_ONCE = 1024
LISTINGS_KEPT = 12
MOST_AT_ONCE = 500
EXTREMES = 3
MOST_RANKED = 2000
CHANCE_OF_A_DOUBTFUL_ANSWER = 0.2


class Listing:
    """The items that pass one filter. The list and its columns stay as they were found while its
    items are answered, so that none of them moves."""

    def __init__(self, project: OpenProject, wanted: Filter) -> None:
        self.wanted, self._project = wanted, project
        self._candidates = _candidates(project, wanted)
        self._found: list[Indices] = [np.empty(0, int)]
        self._confidence: list[Floats] = [np.empty(0)]
        self._looked_at = 0
        self._steps = self._look()

    @cached_property
    def columns(self) -> list[str]:
        """The columns that it is filtered or sorted by, then those that tell classes apart."""
        named = [name for name, _, _ in self.wanted.where]
        if self.wanted.order == "column":
            named.append(self.wanted.of)
        return list(dict.fromkeys([*named, *telling_columns(self._project)]))

    @property
    def share_done(self) -> float:
        return self._looked_at / len(self._candidates) if len(self._candidates) else 1.0

    def go_on(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        for _ in self._steps:
            if time.monotonic() > until:
                return

    def rows(self) -> Indices:
        """The rows that have been found so far."""
        if len(self._found) > 1:
            rows, confidence = np.concatenate(self._found), np.concatenate(self._confidence)
            if self.wanted.order == "confidence":
                sign = -1 if self.wanted.descending else 1
                order = np.argsort(sign * confidence, kind="stable")
                rows, confidence = rows[order], confidence[order]
            self._found, self._confidence = [rows], [confidence]
        return self._found[0]

    def _look(self) -> Iterator[None]:
        wanted, items = self.wanted, self._project.items
        width = len(wanted.where)
        if wanted.words:
            width += len(items.datasets[0].record.columns) + 4
        notes = {row: as_one_text(own) for row, own in self._project.state.notes.items()}
        for span in spans(len(self._candidates), max(VALUES_AT_ONCE // max(width, 4), 1000)):
            rows = self._candidates[span]
            if wanted.where:
                rows = rows[pass_tests(items, rows, wanted.where)]
            if wanted.words.strip() and len(rows):
                rows = rows[have_words(items, rows, wanted.words, notes)]
            is_slow = wanted.lasso or _needs_the_model(wanted) or wanted.label is not None
            for part in spans(len(rows), ROWS_PREDICTED_AT_ONCE if is_slow else max(len(rows), 1)):
                self._take(rows[part])
                if part.stop < len(rows):
                    self._looked_at = span.start + (span.stop - span.start) * part.stop // len(rows)
                    yield
            self._looked_at = span.stop
            yield

    def _take(self, rows: Indices) -> None:
        project, wanted = self._project, self.wanted
        if wanted.lasso:
            rows = rows[within_lasso(project, rows, wanted.lasso)]
        if len(rows) and (wanted.label is not None or _needs_the_model(wanted)):
            passes, confidence = _by_labels(project, rows, wanted)
            rows = rows[passes]
            self._confidence.append(confidence[passes])
        self._found.append(rows)


def browse(
    project: OpenProject,
    wanted: Filter,
    start: int,
    count: int,
    listing: str | None,
    columns: Sequence[str] | None,
) -> FoundItems:
    """Find the items that pass a filter. With a `listing`, which is any name that the caller picks,
    each call searches a little further. Without one, it looks through every item."""
    check_count("the start", start, 0)
    check_count("the number of items", count, 0)
    source = project.items.datasets[0].shown
    wanted = replace(wanted, where=[checked_test(project, *test) for test in wanted.where])
    if wanted.order == "column":
        wanted = replace(wanted, of=source.column_named(wanted.of))
    kept: dict[str | None, Listing] = project.remember("listings", None, dict)
    found = kept.pop(listing, None)
    if not found or found.wanted != wanted:
        found = Listing(project, wanted)
    found.go_on(SECONDS_IN_A_CALL if listing else np.inf)
    if listing:
        kept[listing] = found
        for old in list(kept)[:-LISTINGS_KEPT]:
            del kept[old]
    rows = found.rows()
    shown = rows[start : start + (min(count, MOST_AT_ONCE) if listing else count)]
    names = found.columns if columns is None else list(map(source.column_named, columns))
    items = glimpses(project, shown, names, wanted.words)
    if wanted.order == "strangeness" and len(shown):
        _add_extremes(project, shown, items)
    return {"count": len(rows), "done": found.share_done, "columns": names, "items": items}


def _add_extremes(project: OpenProject, rows: Indices, items: list[ListedItem]) -> None:
    """Add each item's most extreme values. An outlier's are seldom in the columns that tell the
    classes apart."""
    extremes = most_extreme(project, rows, EXTREMES)
    table = project.items.frame(rows, list({name for own in extremes for name in own}))
    for at, (item, names) in enumerate(zip(items, extremes, strict=True)):
        item["extremes"] = [field(name, table[name][at]) for name in names]


def search(project: OpenProject, text: str, count: int) -> list[Any]:
    check_count("the number of items", count, 0)
    ids = project.items.ids
    found = Listing(project, Filter(words=text))
    while text.strip() and found.share_done < 1 and len(found.rows()) <= count:
        found.go_on(0)
    first = [row for row in ids.find([text.strip()]) if row is not None]
    return [ids[row] for row in dict.fromkeys([*first, *found.rows()[:count].tolist()])][:count]


def _needs_the_model(wanted: Filter) -> bool:
    by_both = wanted.disagreement in ("model", "guess")
    return wanted.minds_confidence or wanted.predicted is not None or by_both


def _candidates(project: OpenProject, wanted: Filter) -> Indices:
    """The rows, in order, that pass the parts of the filter which the log and the guesses
    decide."""
    state, size = project.state, len(project.items)
    for name in {wanted.label, wanted.predicted, wanted.guess} - {None}:
        check_choice("class", str(name), state.classes)
    needs_all = wanted.lasso or wanted.order in ("strangeness", "likeness", "chance")
    if needs_all or _needs_the_model(wanted) or wanted.disagreement == "doubtful":
        check_is_prepared(not project.sample)
    if wanted.disagreement == "guess":
        guesses_of(project)  # It refuses a project that has none.
    rows = _in_order(project, wanted)
    is_wanted = np.ones(size, bool)

    def keep(some: Any) -> None:
        own = np.zeros(size, bool)
        own[list(some)] = True
        np.logical_and(is_wanted, own, out=is_wanted)

    if wanted.by == "model":
        is_wanted[list(state.all_answers)] = False
    elif wanted.by in ("audit", "skipped"):
        keep(state.audited if wanted.by == "audit" else state.skipped)
    elif wanted.by:
        origin = {"page": Origin.EXPERT, "file": Origin.FILE, "data": Origin.DATA}.get(wanted.by)
        keep(row for row in state.all_answers if origin in (None, state.givers[row].origin))
    if (who := project.log.person(wanted.who) or wanted.who) is not None:
        keep(
            r
            for r in state.all_answers
            if state.givers[r].who == who or who in state.opinions.get(r, ())
        )
    if wanted.disagreement in ("people", "model"):
        keep(state.conflicts if wanted.disagreement == "people" else state.all_answers)
    if wanted.disagreement == "doubtful":
        slips = [
            each["id"]
            for each in doubtful(project, MOST_RANKED)
            if each["chance"] > CHANCE_OF_A_DOUBTFUL_ANSWER
        ]
        own = project.items.ids.rows(slips)
        keep(own)
        rows = own if wanted.order == "position" else rows
    if wanted.has_note:
        keep(state.notes)
    if wanted.well or wanted.plate:
        is_wanted &= rows_in_wells(project, [wanted.well] if wanted.well else [], wanted.plate)
    if wanted.guess is not None:
        is_wanted &= is_guessed_as(project, str(wanted.guess))
    return rows[is_wanted[rows]]


def _in_order(project: OpenProject, wanted: Filter) -> Indices:
    state, items = project.state, project.items
    match wanted.order:
        case "column":
            return sorted_rows(items, wanted.of, wanted.descending)
        case "time":
            rows = np.array([row for row in state.givers if state.answer_of(row)], int)
        case "strangeness":
            rows = project.loop.stop_rule()[0].outliers()
        case "likeness":
            rows = finding.similar_rows(project, items.ids.row(wanted.of), MOST_RANKED)
        case "chance":
            check_choice("learnt class", str(wanted.of), project.foreseen)
            rows = np.array(project.loop.ask(state, MOST_RANKED // 10, (), str(wanted.of)), int)
        case _:
            rows = np.arange(len(items))
    return rows[::-1] if wanted.descending and wanted.order != "confidence" else rows


def _by_labels(project: OpenProject, rows: Indices, wanted: Filter) -> tuple[Mask, Floats]:
    """Which rows pass, and the model's confidence in each. None that waits in an audit does."""
    state, task = project.state, project.task
    names = [state.answer_of(row) for row in rows.tolist()]
    is_answered = np.array([name is not None for name in names])
    width = len(state.classes)
    answers = state.decisions_for(filter(None, names))
    confidence: Floats = np.ones(len(rows))
    passes = is_answered | ~np.isin(rows, list(state.held))
    if _needs_the_model(wanted) or (
        project.foreseen and not project.sample and not is_answered.all()
    ):
        shares = chances(project, rows)
        own = task.decide(shares)
        confidence = task.chance(own, shares)
    else:
        own = np.zeros((len(rows), *answers.shape[1:]), answers.dtype)
        passes = is_answered
    labels = own.copy()
    labels[is_answered] = answers

    def have(decisions: Array, name: Any) -> Mask:
        return task.flags(decisions, width)[:, state.columns_of([str(name)])[0]]

    passes = passes & (confidence >= wanted.least) & (confidence <= wanted.most)
    for decisions, name in ((labels, wanted.label), (own, wanted.predicted)):
        if name is not None:
            passes &= have(decisions, name)
    if wanted.disagreement == "model":
        passes &= differ(labels, own)
    if wanted.disagreement == "guess":
        passes &= guessed(project, rows).are_overruled_by(labels)
    return passes, confidence
