"""A network's features join the others, at a step in the log."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from askless.errors import AsklessError, NetworkWarning, warn
from askless.execution import Progress
from askless.features.network.fitting import can_be_had, fit_network
from askless.features.network.joined import Joined
from askless.project.data.network_items import JoinedItems
from askless.project.history.state import State
from askless.project.open_project import OpenProject, Prepared
from askless.store import Entry


def network_to_come(project: OpenProject) -> float | None:
    """The share of its work that is done, if a network has yet to join."""
    own = project.without_network
    is_settled = own.joined or own.goes_without or project.state.pool.network is not None
    if is_settled or not own.items.fit.roles.network:
        return None
    return own.joining.share if own.joining else 0.0


def join_network(project: OpenProject) -> None:
    """Wait for it, if one is to come. Unless the caller holds the lock, others can go on asking."""
    with project.lock:
        project.refresh()
        if network_to_come(project) is None:
            return
        own, datasets = project.without_network, project.state.pool.datasets
        latest = project.state.latest_network
        earlier = None if latest is None else project.saved_network(latest)
        own.items.transform  # noqa: B018 - it is read from the store, which needs the lock
    with project.network_lock:  # Whoever comes second finds the work done.
        own.ready = own.ready or _run(project, own, earlier)
    if not (ready := own.ready):
        return
    with project.lock:
        own.joined = own.joined or ready
        # On a disk that can't be written, it has joined for this process alone.
        with suppress(AsklessError), project.writing():
            pool, network = project.state.pool, ready.items.transform.network
            if network and pool.datasets == datasets and pool.network is None:
                saved, arrays = network.to_parts()
                number = project.store.add_numbered("fit", saved)
                project.store.add_arrays(number, arrays)
                joined = {"network": number, "datasets": datasets}
                project.store.append([Entry("prepared", value=joined)])
                own.network, own.loop, own.sample = number, None, None
        project.delete_old_indexes()


@contextmanager
def rejoining(project: OpenProject) -> Iterator[None]:
    """Around a change of items: a network that had joined does so again."""
    had_joined = project.state.pool.network is not None
    yield
    if had_joined:
        try:
            join_network(project)
        except AsklessError as error:  # The change itself has been saved.
            warn([str(error)], NetworkWarning)


def _run(project: OpenProject, own: Prepared, earlier: Joined | None) -> Prepared | None:
    items, choice = own.items, own.items.fit.roles.network
    assert choice
    if own.goes_without or not can_be_had(choice):
        own.goes_without = True
        return None
    cheap, sources = items.features().matrix, [dataset.learnt for dataset in items.datasets]
    own.joining = progress = Progress(f"Running {choice.name}")
    network = fit_network(
        choice, items.transform, sources, cheap, project.kept_vectors, progress, earlier
    )
    loop = project.start_loop(ready := Prepared(JoinedItems(items, network, progress)))
    if project.methods.has_strategy:
        loop.ask(State(project.task), 1)
    return ready
