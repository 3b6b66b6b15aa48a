"""How far the result can be trusted: advice, audits, doubtful answers, agreement and counts."""

from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from askless import quality
from askless.arrays import Floats, Indices
from askless.errors import AsklessError, check_count
from askless.project.core import locked
from askless.project.items import Items
from askless.project.ledger import Ledger
from askless.project.results import Results
from askless.sources.table import column_of
from askless.store import Entry

# Of a larger pool, an audit is drawn from a random sample of this many.
ROWS_TO_AUDIT_FROM = 50_000
# Questions take the hardest items out of the pool, but not out of an earlier audit's sample.
LATER_ANSWERS_THAT_STALE = 0.02
MOST_COUNTS = 200_000


class _Audited(NamedTuple):
    rows: Indices
    true: Indices
    guessed: Indices
    weights: Floats
    stale: str | None


class Trust(Results):
    @locked
    def audit(self, n: int = 100, *, key: str | None = None) -> list[Any]:
        """The ids of `n` items drawn at random, to answer with `tell` without seeing any guess.

        Their answers are kept from learning until `release_audit`. Items that were drawn earlier
        and still wait for an answer count towards `n`.
        """
        check_count("the size of the audit", n, 0)
        ledger, items = self._now()
        if (wanted := n - len(_waiting(ledger))) > 0:
            ledger, items, engine = self._engine()
            taken = [*ledger.answers, *ledger.held]
            rng = engine.pool.rng("audit", self._journal.position)
            rows = np.setdiff1d(np.arange(len(items)), taken, assume_unique=True)
            population = len(rows)
            if population > ROWS_TO_AUDIT_FROM:
                rows = np.sort(rng.choice(rows, ROWS_TO_AUDIT_FROM, replace=False))
            if population:
                shares = self._guesses(rows)
                at, weights = quality.draw_audit(shares.argmax(1), shares.max(1), wanted, rng)
                drawn = {
                    "rows": rows[at].tolist(),
                    "weights": (weights * population / len(rows)).tolist(),
                }
                drawn_when = {"items": len(items), "answers": len(ledger.answers)}
                self._journal.record([Entry("audit", value=drawn | drawn_when)], key)
        return self.to_audit[:n]

    @property
    @locked
    def to_audit(self) -> list[Any]:
        """The audit's items that still wait for an answer."""
        ledger, items = self._now()
        return [items.ids[row] for row in _waiting(ledger)]

    @locked
    def release_audit(self, *, key: str | None = None) -> None:
        """Let the model learn from the audit's answers. They then no longer measure it."""
        ledger = self._journal.ledger()
        if not ledger.audits and not self._journal.has(key):
            raise AsklessError("There is no audit to release; draw one with `askless audit`.")
        shown = asdict(self.accuracy()) if ledger.audited and ledger.answers else None
        self._journal.record([Entry("release", value=shown)], key)

    @locked
    def accuracy(self) -> quality.Accuracy:
        """What the audits show of the predictions as they are now, with 95% intervals."""
        ledger, items = self._now()
        if not ledger.audited:
            if ledger.last_accuracy:
                why = "The audit's answers were released for learning; draw a new audit."
                return replace(quality.Accuracy.from_json(ledger.last_accuracy), stale=why)
            raise AsklessError(
                "Only an audit can measure accuracy; draw one with `askless audit`, and answer it."
            )
        _, true, guessed, weights, stale = self._audited(ledger)
        unknown = len(items) - len(ledger.known)
        found = quality.estimate_accuracy(
            true, guessed, weights, self._classes(), unknown, len(items)
        )
        return replace(found, stale=stale)

    def _audited(self, ledger: Ledger) -> "_Audited":
        """What the latest audits hold."""
        done = [
            audit for audit in ledger.audits if not ledger.audited.keys().isdisjoint(audit.rows)
        ]

        def staleness(audit: Any, items: int, answers: int) -> str | None:
            if audit.items != items:
                return "Items were added after the audit was drawn; draw a new audit."
            if answers - audit.answers > LATER_ANSWERS_THAT_STALE * (items - audit.answers):
                later = answers - audit.answers
                return f"{later:,} answers came after the audit, so it may read low; draw another."
            return None

        rows, weights = [], []
        for audit in done:  # Audits of the same pool are pooled, each by its number of answers.
            if not staleness(audit, done[-1].items, done[-1].answers):
                answered = [at for at, row in enumerate(audit.rows) if row in ledger.audited]
                rows += [audit.rows[at] for at in answered]
                weights += [audit.weights[at] * len(audit.rows) for at in answered]
        column = {name: at for at, name in enumerate(ledger.classes)}
        true = np.array([column[ledger.audited[row]] for row in rows])
        guessed = self._guesses(np.array(rows)).argmax(axis=1)
        stale = staleness(done[-1], len(self._loaded), len(ledger.answers))
        return _Audited(np.array(rows), true, guessed, np.array(weights), stale)

    @locked
    def advice(self) -> quality.Advice:
        """Whether more answers are likely to be worth giving, and why."""
        self._methods.check_learner()
        ledger, engine, _ = self._ready()
        return engine.advice(ledger)

    @locked
    def learning_curve(self, points: int = 8) -> list[dict[str, float]]:
        """For the models of fewer `answers`: how far each had `settled` on the last one's
        predictions, and its `accuracy` on the audit, if there is one."""
        ledger, _, engine = self._engine()
        rows, column = engine.pool.sample(2000), {n: at for at, n in enumerate(ledger.classes)}
        answers, names = ledger.encoded()
        audited = self._audited(ledger) if ledger.audited else None
        features = engine.pool.matrix[np.r_[rows, audited.rows if audited else rows[:0]]]
        columns, curve = np.array([column[name] for name in names]), []
        counts = np.unique(np.linspace(0, len(answers), points + 1)[1:].round().astype(int).clip(1))
        guesses = [
            columns[engine.guess_from(answers, np.arange(count), features)] for count in counts
        ]
        for count, guessed in zip(counts.tolist(), guesses, strict=True):
            settled = np.mean((guessed == guesses[-1])[: len(rows)])
            curve.append({"answers": count, "settled": float(settled)})
            if audited:
                right = guessed[len(rows) :] == audited.true
                curve[-1]["accuracy"] = float(np.average(right, weights=audited.weights))
        return curve

    @locked
    def doubtful(self, n: int = 30) -> list[dict[str, Any]]:
        """The likeliest slips: each one's `id`, `label` and `chance`, and a `likelier` class."""
        check_count("the number of answers", n, 0)
        ledger, items, engine = self._engine()
        classes = ledger.classes
        return [
            {
                "id": items.ids[row],
                "label": classes[ledger.answers[row]],
                "chance": chance,
                "likelier": classes[other],
            }
            for row, chance, other in engine.slips(ledger)[:n]
        ]

    @locked
    def agreement(self) -> dict[str, Any]:
        """How well each of the `pairs` of people agree, and the `conflicts` that are still open."""
        ledger, items = self._now()
        conflicts = [
            {"id": items.ids[row], "answers": ledger.views[row]} for row in ledger.disputed
        ]
        return {"pairs": quality.agreement(ledger.views.values()), "conflicts": conflicts}

    @locked
    def awaiting_second_opinion(self, who: str, share: float) -> list[Any]:
        """Items that others answered and that fall in a fixed `share` to be answered twice."""
        ledger, items = self._now()
        # Multiples of the golden ratio spread evenly, whatever the rows are.
        chosen = (
            row
            for row, name in ledger.who.items()
            if name != who and row * 0.6180339887 % 1 < share
        )
        return [
            items.ids[row] for row in chosen if row not in ledger.views and row in ledger.answers
        ]

    @locked
    def counts(self, by: str | list[str]) -> pl.DataFrame:
        """For each group of the columns `by` and each class: its `count`, its `share` with a 95%
        interval, and Analyst's `enrichment`. An audit lets the share allow for errors."""
        ledger, items = self._now()
        source = items.batches[0].shown
        names = [source.column_named(name) for name in ([by] if isinstance(by, str) else by)]
        groups, group_of = _group(items, names)
        classes = self._classes()
        if groups.height * len(classes) > MOST_COUNTS:
            raise AsklessError(f"That makes over {MOST_COUNTS:,} counts; count by fewer groups.")
        cell = group_of * len(classes) + self._best()[0]
        total, known = (
            np.bincount(each, minlength=groups.height * len(classes)).reshape(groups.height, -1)
            for each in (cell, cell[list(ledger.known)])
        )
        confusion, note = None, "No audit allows for the model's errors."
        if ledger.audited:
            _, true, guessed, weights, stale = self._audited(ledger)
            confusion, note = np.zeros((len(classes),) * 2), stale or ""
            np.add.at(confusion, (true, guessed), weights * weights.sum() / (weights @ weights))
        share, low, high = quality.class_shares(
            known, total - known, confusion, np.random.default_rng(0)
        )
        scores, why_not = quality.enrichment(total)
        columns = {"count": total, "share": share, "low": low, "high": high, "enrichment": scores}
        table = groups[np.arange(groups.height).repeat(len(classes))]
        table = table.rename(lambda n: f"{n} (data)" if n in (*columns, "class", "note") else n)
        return table.with_columns(
            column_of("class", classes * groups.height),
            pl.Series("count", total.ravel()),
            *(
                pl.Series(n, v.ravel().astype(float).round(4), nan_to_null=True)
                for n, v in columns.items()
                if n != "count"
            ),
            note=pl.lit(f"{note} {why_not if why_not and names else ''}".strip()),
        ).drop(" group")


def _group(items: Items, names: list[str]) -> tuple[pl.DataFrame, Indices]:
    """The distinct values of some columns, numbered as " group", and each item's number."""
    if not names:
        return pl.DataFrame({" group": [0]}), np.zeros(len(items), int)
    parts = (items.frame(np.arange(span.start, span.stop), names) for span in items.parts())
    cells = pl.concat(parts, how="diagonal_relaxed")
    groups = cells.unique().sort(names, nulls_last=True).with_row_index(" group")
    joined = cells.join(groups, names, nulls_equal=True, maintain_order="left")
    return groups, joined[" group"].to_numpy().astype(int)


def _waiting(ledger: Ledger) -> list[int]:
    drawn = (row for audit in ledger.audits for row in audit.rows)
    return [row for row in drawn if row not in ledger.audited and row not in ledger.skipped]
