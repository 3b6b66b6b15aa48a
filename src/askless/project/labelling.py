"""Questions, answers and classes."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from askless.errors import AsklessError, check_choice, check_count
from askless.project import tables
from askless.project.core import Core, locked
from askless.project.folder import UNFINISHED
from askless.project.labels import MOST_CLASSES, Label, check_class_count, check_label
from askless.readers import open_source
from askless.store import Entry, Kind


class Labelling(Core):
    """Methods that write take a `key`: of several calls with the same key, only the first is
    saved, so a call that may have failed can be repeated."""

    _has_asked = False

    @locked
    def ask(
        self, n: int = 1, *, like: Label | None = None, exclude: Iterable[Any] = ()
    ) -> list[Any]:
        """The ids of the next `n` questions, spread out. Asking changes nothing.

        With `like`, they are the items most likely to be of that class. `exclude` names items that
        someone else is answering.
        """
        check_count("the number of questions", n, 0)
        self._methods.check_strategy()
        ready, name = self._ready(), None if like is None else str(check_label(like))
        if ready.sample is not None and (
            name or len(ready.ledger.closed) + n > len(ready.sample) / 2
        ):
            self._everything()  # A sample can't serve a hunt, or so many questions.
            ready = self._ready()
        if name is not None and not ready.ledger.counts[name]:
            raise AsklessError(f"No item is answered as {name!r} yet; tell askless one first.")
        ids = self._loaded.ids
        taken = [at for item in exclude if (at := ready.place_of(ids.row(item))) is not None]
        asked = ready.engine.ask(ready.ledger, n, taken, name) if n else []
        if self.path and not self._has_asked:
            self._has_asked = True
            with suppress(OSError):
                (self.path / UNFINISHED).unlink()
        return [ids[ready.row_at(at)] for at in asked]

    @locked
    def tell(
        self, item: Any, label: Label, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Answer for any item, or correct its answer. It is on disk when this returns."""
        self._hear("answer", item, label, who, key)

    @locked
    def second_opinion(self, item: Any, label: Label, *, who: str, key: str | None = None) -> None:
        """Another person's answer, for `agreement`. It leaves the first answer standing."""
        self._hear("opinion", item, label, who, key)

    @locked
    def answered_by_another(self, item: Any, who: str | None) -> bool:
        ledger, items = self._now()
        row = items.ids.row(item)
        return (row in ledger.answers or row in ledger.audited) and ledger.who.get(
            row
        ) != _check_name(who)

    @locked
    def is_learnt(self, label: Label) -> bool:
        """Whether the model has an answer of this class."""
        return self._journal.ledger().counts[str(label)] > 0

    def _hear(self, kind: Kind, item: Any, label: Label, who: str | None, key: str | None) -> None:
        ledger, items = self._now()
        entry = Entry(kind, items.ids.row(item), check_label(label), _check_name(who))
        if len(ledger.counts) >= MOST_CLASSES:
            check_class_count([*ledger.classes, entry.value])
        self._journal.record([entry], key)

    @locked
    def tell_all(self, answers: Any, *, who: str | None = None, key: str | None = None) -> int:
        """Take in a mapping from id to label, or a table with the columns `id` and `label`.

        All are saved, as one step for `undo`, or none is. Returns how many were new or changed.
        """
        ledger, items = self._now()
        if isinstance(answers, Mapping):
            labels = map(check_label, answers.values())
            by_row = dict(zip(items.ids.rows(answers).tolist(), labels, strict=True))
        else:
            by_row = tables.read_answers(open_source(answers), items.ids, ledger.classes.values())
        check_class_count([*ledger.classes, *by_row.values()])
        known, who = ledger.known, _check_name(who)
        news = {row: label for row, label in by_row.items() if known.get(row) != str(label)}
        self._journal.record([Entry("answer", row, label, who) for row, label in news.items()], key)
        return len(news)

    @locked
    def skip(self, item: Any, *, key: str | None = None) -> None:
        """Leave an item out of the questions until `unskip`. It still gets a prediction."""
        self._journal.record([Entry("skip", self._now()[1].ids.row(item))], key)

    @locked
    def unskip(self, *, key: str | None = None) -> None:
        """Let the skipped items be asked again."""
        if self._journal.ledger().skipped:
            self._journal.record([Entry("unskip")], key)

    @locked
    def add_class(self, label: Label, *, key: str | None = None) -> None:
        check_class_count([*self._journal.ledger().classes, check_label(label)])
        self._journal.record([Entry("class", value=check_label(label))], key)

    @locked
    def rename(self, old: Label, new: Label, *, key: str | None = None) -> None:
        """Rename a class. Onto an existing class, this merges the two."""
        if not self._journal.has(key):
            self._journal.record([Entry("rename", value=[self._class(old), check_label(new)])], key)

    @locked
    def remove_class(self, label: Label, *, key: str | None = None) -> None:
        """Withdraw a class and its answers, whose items can be asked again."""
        if not self._journal.has(key):
            self._journal.record([Entry("remove", value=self._class(label))], key)

    def _class(self, label: Label) -> Label:
        classes = self._journal.ledger().classes
        if not classes:
            raise AsklessError("There are no classes yet; answer a few items first.")
        check_choice("class", str(check_label(label)), classes)
        return check_label(label)

    @locked
    def undo(self, *, of: str | None = None, who: str | None = None, key: str | None = None) -> Any:
        """Withdraw the latest step; or the one saved with the key `of`; or the latest that is not
        the answer of someone other than `who`.

        Returns the id of the item that the step was about, if it was about one.
        """
        rows = [entry.row for entry in self._journal.undo(of, who, key)]
        return self._now()[1].ids[rows[0]] if len(rows) == 1 and rows[0] is not None else None

    @property
    @locked
    def labels(self) -> dict[Any, Label]:
        """The expert's answers by id, oldest first, and then those of an audit."""
        ledger, items = self._now()
        classes = ledger.classes
        return {items.ids[row]: classes[name] for row, name in ledger.known.items()}

    @property
    @locked
    def classes(self) -> list[Label]:
        """In order of first mention, which is the order of `predict_proba`'s columns."""
        return list(self._journal.ledger().classes.values())

    @property
    @locked
    def skipped(self) -> list[Any]:
        ledger, items = self._now()
        return [items.ids[row] for row in ledger.skipped]

    @locked
    def history(self) -> list[dict[str, Any]]:
        """The standing answers, oldest first: `id`, `label`, `who`, and the `time` of each."""
        ledger, items = self._now()
        known, classes = ledger.known, ledger.classes
        times: dict[Any, str] = {}
        for _, time, entries in self._journal.history():
            for entry in entries:
                if entry.kind in ("answer", "given") and entry.row in known:
                    times.pop(entry.row, None)
                    times[entry.row] = time
        return [
            {
                "id": items.ids[row],
                "label": classes[known[row]],
                "who": ledger.who.get(row),
                "time": time,
            }
            for row, time in times.items()
        ]

    @property
    @locked
    def has_steps(self) -> bool:
        """Whether anything was answered or skipped since the project was made."""
        steps = self._journal.history()
        return any(entry.kind in ("answer", "skip") for _, _, step in steps for entry in step)

    @locked
    def progress(self) -> dict[str, Any]:
        """The counts in `status`, which cost nothing to work out."""
        ledger, items = self._now()
        counts = {name: ledger.counts[name] for name in ledger.classes}
        for name in ledger.audited.values():
            counts[name] += 1
        return {
            "items": len(items),
            "prepared": ledger.is_whole,
            "answered": len(ledger.answers) + len(ledger.audited),
            "audited": len(ledger.audited),
            "to_audit": len(ledger.held.difference(ledger.audited, ledger.skipped)),
            "skipped": len(ledger.skipped),
            "classes": list(ledger.classes.values()),
            "counts": counts,
        }


def _check_name(who: str | None) -> str | None:
    if who is not None and (not isinstance(who, str) or len(who) > 100):
        raise AsklessError("Give who answered as text of at most 100 characters.")
    return (who and who.encode(errors="replace").decode().strip()) or None
