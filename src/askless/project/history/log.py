"""The log of steps: which of them stand, the state that they add up to, and undo and redo."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askless.errors import AsklessError
from askless.labels.givers import check_name, person_of
from askless.project.data.items_change import ItemsChange
from askless.project.history.class_places import Places
from askless.project.history.state import Outcome, State
from askless.store import Entry, Step, Store

# It holds what the project was made with, and can't be undone.
FIRST_STEP = 1
# Steps that are nobody's, and that nobody can undo.
ASKLESS_OWN = ("prepared", "plan")


class _Effect(NamedTuple):
    pool: ItemsChange
    """The pool that the step's rows count in."""
    outcomes: list[Outcome]


class Log:
    """Nothing is ever erased: an undo or a redo is a step too, which names an earlier one."""

    def __init__(self, store: Store, empty: State) -> None:
        """`empty` is the state before the first step."""
        self._store = store
        self.state = empty
        self.places = Places()
        self.position = 0
        """The number of the latest step, which any change to the project raises."""
        self._steps: dict[int, Step] = {}
        """The steps by number, in the order that they apply in, whether they stand or not."""
        self._withdrawn: dict[int, int] = {}
        """For each step that does not stand, the number of the undo."""
        self._superseded: set[int] = set()
        """The withdrawn steps whose owners have since gone on to other things."""
        self._effects: dict[int, _Effect] = {}
        self._targets: dict[int, int] = {}
        """For each undo and redo, the step that it names."""
        self._spellings: dict[str, dict[str, None]] = {}
        """For each person, the spellings of their name. Only older projects have several."""

    def refresh(self) -> None:
        """Take in what has been saved since the last time, by this process or another."""
        is_stale = False
        for step in self._store.steps_after(self.position):
            self.position = step.number
            kind, _, value, _ = step.entries[0]
            if step.who:
                self._spellings.setdefault(person_of(step.who), {})[step.who] = None
            if kind in ("undo", "redo"):
                self._take_back(step.number, kind, value)
                is_stale = True
                continue
            if is_stale:  # This step's effect depends on the state that it was made in.
                self._rebuild()
                is_stale = False
            self._steps[step.number] = step
            self._effects[step.number] = _Effect(self.state.pool, self.state.apply(step))
            self.places.follow(step, self.state)
            if kind not in ASKLESS_OWN:
                self._superseded.update(
                    n for n in self._withdrawn if self._steps[n].who == step.who
                )
        if is_stale:
            self._rebuild()

    @property
    def standing(self) -> list[Step]:
        return [step for number, step in self._steps.items() if number not in self._withdrawn]

    def person(self, who: str | None) -> str | None:
        """A name as its owner first typed it, so that "ann" is Ann."""
        if not (name := check_name(who)):
            return None
        known = self._spellings.get(person_of(name), {})
        return name if name in known else next(iter(known), name)

    def pool_of(self, step: Step) -> ItemsChange:
        return self._effects[step.number].pool

    def has(self, key: str | None) -> bool:
        return self._store.step_with(key) is not None

    def named_by(self, key: str | None) -> Step | None:
        """The step that the undo or the redo with this key was about, if there is one."""
        number = self._store.step_with(key)
        if number is None or number not in self._targets:
            return None
        return self._steps.get(self._targets[number])

    def to_undo(self, who: str | None, of: str | int | None = None) -> Step | None:
        """The latest step, or the latest of one person's, or the one with a key or a number."""
        steps = (step for step in reversed(self.standing) if _is_a_persons(step))
        return self._first(steps, who, of)

    def to_redo(self, who: str | None, of: str | int | None = None) -> Step | None:
        numbers = (n for n in reversed(self._withdrawn) if of or n not in self._superseded)
        return self._first(map(self._steps.__getitem__, numbers), who, of)

    def undo(self, step: Step, who: str | None, key: str | None) -> None:
        """Save an undo of this step. Call this and `redo` within a transaction."""
        standing = self.standing
        if step is not standing[-1]:
            self._check([each for each in standing if each is not step], step, "undone")
        self._store.append([Entry("undo", value=step.number)], who, key)

    def redo(self, step: Step, who: str | None, key: str | None) -> None:
        """Save a redo of this step. It goes back to its place, or to the end if people have gone on
        without it."""
        undone_at = self._withdrawn[step.number]
        is_last = any(_is_a_persons(each) and each.number > undone_at for each in self.standing)
        kept = [s for n, s in self._steps.items() if n not in self._withdrawn or s is step]
        after = self._check([*self.standing, step] if is_last else kept, step, "redone")
        for later in (s for s in self.standing if s.number > undone_at and s.who != step.who):
            rows = rows_of(later.entries)
            if any(self.state.answer_of(row) not in (None, after.answer_of(row)) for row in rows):
                whose = f"{later.who}'s" if later.who else "some"
                raise AsklessError(
                    f"That step can't be redone, as it would change {whose} later answers; take"
                    " it again as a new step if you mean that."
                )
        self._store.append([Entry("redo", value=[step.number, is_last])], who, key)

    def _first(self, steps: Iterator[Step], who: str | None, of: str | int | None) -> Step | None:
        if isinstance(of, str):  # Only whoever made a step knows its key.
            number = self._store.step_with(of)
            return next((step for step in steps if step.number == number), None)
        own = (step for step in steps if who is None or step.who == who)
        return next((step for step in own if of in (None, step.number)), None)

    def _take_back(self, own_number: int, kind: str, value: int | list[int]) -> None:
        number, is_last = (value, False) if isinstance(value, int) else value
        self._targets[own_number] = number
        if kind == "undo":
            self._withdrawn[number] = own_number
            return
        del self._withdrawn[number]
        self._superseded.discard(number)
        if is_last:
            self._steps[number] = self._steps.pop(number)

    def _rebuild(self) -> None:
        self.state = self.state.emptied()
        for step in self.standing:
            self._effects[step.number] = self._effects[step.number]._replace(
                outcomes=self.state.apply(step)
            )

    def _check(self, steps: Sequence[Step], changed: Step, verb: str) -> State:
        """Refuse what would leave a step about other items, or change what someone else's did."""
        state = self.state.emptied()
        for step in steps:
            before = self._effects[step.number]
            fits = self._fits(step, state.pool)
            outcomes = state.apply(step) if fits else []
            if step is changed:
                holds = fits and (Outcome.VOID not in outcomes or outcomes == before.outcomes)
            else:
                pairs = zip(before.outcomes, outcomes, strict=False)
                is_own = step.who == changed.who and step.who is not None
                holds = fits and (
                    is_own or all(was in (now, Outcome.SECOND, Outcome.VOID) for was, now in pairs)
                )
            if not holds:
                whose = f"a later step of {step.who}'s" if step.who else "a later step"
                why = (
                    "the project has changed too much since"
                    if step is changed
                    else f"{whose} rests on it"
                )
                raise AsklessError(f"That step can't be {verb}, as {why}; mend it with a new step.")
        return state

    def _fits(self, step: Step, pool: ItemsChange) -> bool:
        """Whether its rows are still the items that they were."""
        made_in = self.pool_of(step)
        if made_in.datasets == pool.datasets:
            return True
        if step.entries[0].kind == "items":
            return False
        return max(rows_of(step.entries), default=-1) < made_in.rows_shared_with(pool.datasets)


def rows_of(entries: Sequence[Entry]) -> list[int]:
    """Every row that they mention."""
    drawn = (row for entry in entries if entry.kind == "audit" for row in entry.value["rows"])
    return [*(entry.row for entry in entries if entry.row is not None), *drawn]


def _is_a_persons(step: Step) -> bool:
    return step.number != FIRST_STEP and step.entries[0].kind not in ASKLESS_OWN
