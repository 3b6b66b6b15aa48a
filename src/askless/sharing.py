"""How Python, the page and the report reach one open project, from any number of threads."""

import sys
from collections.abc import Callable
from contextlib import closing, suppress
from threading import Thread
from typing import Concatenate

from askless.errors import AsklessError
from askless.project import OpenProject, folder
from askless.project.network import join_network, network_to_come
from askless.quality import stopping
from askless.quality.aim.steering import set_aim, steer
from askless.store import Store

type Operation[**P, T] = Callable[Concatenate[OpenProject, P], T]


class SharedProject:
    """Runs the lower layers' functions, which take an `OpenProject`, under that project's lock.

    For example, `shared.read(asking.ask, 5, None, [])` gives five questions.
    """

    def __init__(self, project: OpenProject) -> None:
        self.unlocked = project
        """Only for what never changes, such as its task, or for a function that takes the lock."""

    def read[**P, T](self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run it on all that any process has saved."""
        project = self.unlocked
        with project.lock:
            project.refresh()
            try:
                return operation(project, *args, **kwargs)
            except FileNotFoundError:
                if not project.place:
                    raise
                # The cache may be deleted at any time. Operations write last, so can be repeated.
                project.forget()
                return operation(project, *args, **kwargs)

    def change[**P, T](self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one that saves a step, after which an aim may need a new plan."""
        result = self.read(operation, *args, **kwargs)
        if self.unlocked.state.aiming.share:
            with suppress(AsklessError):  # The step is saved, and must not seem to have failed.
                self.read(steer)
        return result

    def predict[**P, T](
        self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run one that needs the finished model, and so waits for any network."""
        join_network(self.unlocked)
        return self.read(operation, *args, **kwargs)

    def apart[**P, T](self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a long one as another process would, so that it holds up nobody's answer. A project
        that is only in memory can't be opened twice, and so is locked meanwhile."""
        project = self.unlocked
        if not project.place:
            return self.read(operation, *args, **kwargs)
        with closing(Store.open(project.place / folder.STORE)) as store:
            twin = OpenProject(store, project.place, project.methods, project.home.scheduler)
            return operation(twin, *args, **kwargs)

    @property
    def is_prepared(self) -> bool:
        """Whether every item has its features, those of any network included."""
        return self.read(
            lambda project: project.state.pool.is_whole and network_to_come(project) is None
        )

    def prepare(self) -> None:
        """Other threads can go on asking meanwhile."""
        self.unlocked.prepare()
        join_network(self.unlocked)
        self.read(steer)

    def prepare_in_background(self) -> None:
        """Start on whatever is not prepared yet. A failure is said on standard error."""

        def prepare() -> None:
            try:
                self.prepare()
            except AsklessError as error:
                print(f"Not every item could be prepared: {error}", file=sys.stderr)
            except RuntimeError:  # No thread can start while Python exits. What is done is kept.
                pass

        if not self.is_prepared:
            Thread(target=prepare, daemon=True).start()

    def aim(self, share: float | None, wait: bool, who: str | None, key: str | None) -> None:
        self.read(set_aim, share, who, key)
        if share and wait and not self.is_prepared:
            self.prepare()
        self.read(steer)

    def advice(self) -> stopping.Advice:
        """Its slow part runs without the lock, so that it holds up nobody's answer."""
        with suppress(FileNotFoundError):  # The cache may be deleted at any time.
            work_out = self.read(stopping.adviser)
            return work_out()
        return self.read(stopping.advice)
