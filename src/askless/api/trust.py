"""The members of `Project` that measure accuracy, and count classes and hits."""

from typing import Any, Unpack

import polars as pl

from askless.api.base import Base, changes, predicts, reads, with_callers_spelling
from askless.api.options import ReadingOptions
from askless.errors import AsklessError
from askless.explore import fields
from askless.export.new_data import FittedModel
from askless.labels import Label
from askless.quality import audits, stopping
from askless.quality.accuracy import Accuracy
from askless.quality.agreement import agreement
from askless.quality.counts import counts
from askless.quality.curve import learning_curve
from askless.quality.guesses import overruled
from askless.quality.screening import hits
from askless.quality.slips import doubtful
from askless.results import Agreement, CurvePoint, DoubtfulAnswer, FieldOfWell, Hits, OverruledGuess


class Measuring(Base):
    def aim(
        self,
        share: float | None,
        *,
        wait: bool = True,
        who: str | None = None,
        key: str | None = None,
    ) -> stopping.Advice:
        """Set a target accuracy. Then go on with `ask` and `tell` until `advice().stop` is true.

        :param share: The fraction of all labels that must be right, with 95% confidence. None
            removes the target.
        :param wait: Whether to `prepare` the project now. It must be prepared to reach the target.
        :returns: The same as `advice`.

        >>> project.aim(0.9).stop
        False
        """
        self._shared.aim(share, wait, who, key)
        return self.advice()

    @predicts
    def audit(self, n: int = 100, *, who: str | None = None, key: str | None = None) -> list[Any]:
        """Draw a random sample to measure accuracy. Answer it with `tell`, in the order given.

        The model does not learn from these answers until `release_audit`.

        :param n: The sample's size. Items that still wait from an earlier audit count towards it.
        :returns: The items' ids.

        >>> len(project.audit(4))
        4
        """
        return audits.audit(self._open, n, who, key)

    @property
    @reads
    def to_audit(self) -> list[Any]:
        """The ids of the audit's items that still wait for an answer.

        >>> project.audit(4) == project.to_audit
        True
        """
        return audits.to_audit(self._open)

    @changes
    def release_audit(self, *, who: str | None = None, key: str | None = None) -> None:
        """Let the model learn from the audit's answers, which then no longer measure it.

        >>> project.tell_all({i: "small" if i < 4 else "large" for i in project.audit(4)})
        4
        >>> project.release_audit()
        """
        audits.release(self._open, who, key)

    @reads
    def accuracy(self) -> Accuracy:
        """Estimate the accuracy from the audits; see docs/trust.md.

        :returns: The `estimate` and 95% `interval` for all the labels. Its other attributes are
            `classes`, `answers`, `unanswered`, `stale` and `guesses`. `exported` has each class's
            `precision` and `recall` in the exported labels. `model`, `precision`, `recall` and
            `confusion` are those of the model alone. An estimate that `is_range` says no more
            than its interval does.

        >>> _ = project.tell_all({i: "small" if i < 4 else "large" for i in project.audit(4)})
        >>> project.accuracy().estimate
        1.0
        """
        return audits.accuracy(self._open)

    def advice(self) -> stopping.Advice:
        """Say whether you can stop answering.

        :returns: An object with `stop` and its `reason`. With an aim, `left` estimates how many
            more answers are needed.

        >>> project.advice().stop
        False
        """
        return self._shared.advice()

    @reads
    def learning_curve(self, points: int = 8) -> list[CurvePoint]:
        """Show how the model changed as the answers came in.

        :param points: How many of the earlier models to fit again.
        :returns: A dict for each, with its number of `answers`, the fraction of predictions that
            had `settled` on today's, and its `accuracy` if there is an audit.

        >>> project.learning_curve()[-1]
        {'answers': 2, 'settled': 1.0}
        """
        return learning_curve(self._open, points)

    @reads
    def doubtful(self, n: int = 30) -> list[DoubtfulAnswer]:
        """Find the answers that are most likely to be mistakes.

        :param n: The most answers to give.
        :returns: A dict for each, with the `chance` that it is wrong and a `likelier` class.

        >>> list(project.doubtful(1)[0])
        ['id', 'label', 'chance', 'likelier']
        """
        return doubtful(self._open, n)

    @predicts
    def overruled(self, n: int | None = None) -> list[OverruledGuess]:
        """Find the items whose label now differs from their guess, most certain first.

        :param n: The most items to give. By default, all are given.
        :returns: A dict for each, with its `id`, `label`, `guess`, `confidence` and `source`.

        >>> _ = project.update(guesses={0: "large"})
        >>> [(each["id"], each["guess"], each["label"]) for each in project.overruled()]
        [(0, 'large', 'small')]
        """
        return overruled(self._open, n)

    @reads
    def agreement(self) -> Agreement:
        """Compare the people who have answered the same items.

        :returns: A dict with the open `conflicts`, and the `pairs` of people. Each pair has its
            number of `items`, the fraction on which they `agree`, and Cohen's `kappa`.

        >>> project.tell(3, "small", who="Ann")
        >>> project.tell(3, "large", who="Ben")
        >>> project.agreement()["conflicts"]
        [{'id': 3, 'answers': {'Ann': 'small', 'Ben': 'large'}}]
        """
        return agreement(self._open)

    @predicts
    def counts(self, by: str | list[str]) -> pl.DataFrame:
        """Count each class in each group of items; see docs/trust.md.

        :param by: The column or columns that make the groups.
        :returns: A Polars DataFrame with a row for each group and `class`. It has the `count`, the
            `share` with its 95% interval from `low` to `high`, the `enrichment` and a `note`.

        >>> project.counts("well").select("well", "class", "count").row(0)
        ('A01', 'small', 4)
        """
        return counts(self._open, by)

    @predicts
    def hits(
        self,
        /,
        label: Label | None = None,
        data: Any = None,
        *,
        control: str | None = None,
        fdr: float = 0.05,
        **reading: Unpack[ReadingOptions],
    ) -> Hits:
        """Score each well against its plate's controls; see docs/screens.md.

        :param label: The class to count. By default, the one that best separates the controls.
        :param data: New plates to score, without adding them to the project.
        :param control: The column that marks the controls, if it is not found by its name.
        :param fdr: The false discovery rate to allow.
        :returns: A dict that includes `plates`, `wells`, `curves` and `notes`. For new plates,
            `needs_answers` says whether the model needs more answers to be trusted on them.

        >>> plate = pl.DataFrame({"well": ["A01", "A02", "A03", "A04"] * 50})
        >>> plate = plate.with_columns(area=pl.Series([10, 11, 12, 33] * 50))
        >>> plate = plate.with_columns(control=pl.Series((["negative"] * 3 + [None]) * 50))
        >>> [well["well"] for well in project.hits("large", plate)["wells"] if well["hit"]]
        ['A04']
        """
        if data is not None:
            return with_callers_spelling(
                FittedModel.of(self._open).hits(data, label, control, fdr, reading)
            )
        if reading:
            raise AsklessError(
                "Options for reading are for new data; `askless update` takes a new plate map."
            )
        return with_callers_spelling(hits(self._open, label, control, fdr))

    @predicts
    def field(
        self, plate: str | None, well: str, at: int = 0, *, longest: int = 1400
    ) -> FieldOfWell:
        """Gather one field of a well, with its cells' labels, as the page's Screen view does.

        :param plate: The plate's name, or None for any plate.
        :param well: The well's name.
        :param at: Which of the well's fields to give, counted from 0.
        :param longest: The most pixels on a side of the picture.
        :returns: A dict with the well's number of `fields`, the `picture` and the `cells`.

        >>> screen = Project("plate", labels={"B02_s1#1": "resting"})
        >>> list(screen.field(None, "B02")["cells"][0])
        ['id', 'label', 'answered', 'outline', 'in_audit']
        """
        return fields.field_of_well(self._open, plate, well, at, longest)
