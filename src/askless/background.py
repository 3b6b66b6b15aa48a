"""Long work on a thread of its own, whose progress other threads can ask about."""

import traceback
from collections.abc import Callable
from threading import Lock, Thread

from askless.errors import AsklessError
from askless.execution import Progress, watching


class Job[Result]:
    """When it ends, it has either a `result` or an `error`."""

    def __init__(self) -> None:
        self.stage = "Starting"
        self.result: Result | None = None
        self.error: str | None = None
        self._progress: Progress | None = None

    @property
    def is_running(self) -> bool:
        return self.result is None and self.error is None

    @property
    def share(self) -> float | None:
        """How much of the present stage is done, if that is known."""
        progress = self._progress
        return progress.share if progress and progress.total and 0 < progress.share < 1 else None

    def begin(self, stage: str) -> None:
        self.stage, self._progress = stage, None

    def run(self, work: Callable[[Job[Result]], Result]) -> None:
        try:
            with watching(self._watch):
                self.result = work(self)
        except AsklessError as error:
            self.error = str(error)
        except Exception as error:  # Whoever waits for the job must hear that it has ended.
            traceback.print_exc()
            self.error = f"That failed ({type(error).__name__}); the terminal has the details."

    def _watch(self, progress: Progress) -> None:
        self._progress = progress


class Jobs[Result]:
    """Runs one job at a time."""

    def __init__(self) -> None:
        self._by_key: dict[str, Job[Result]] = {}
        self._lock = Lock()

    def start(self, key: str, work: Callable[[Job[Result]], Result]) -> Job[Result]:
        """Gives the job with this key, and starts it only if there was none."""
        with self._lock:
            if key not in self._by_key:
                if any(job.is_running for job in self._by_key.values()):
                    raise AsklessError("askless is still busy with an earlier job; wait for it.")
                job = self._by_key[key] = Job()
                Thread(target=job.run, args=[work], daemon=True).start()
            return self._by_key[key]
