"""A network's features join the others, at a step in the log."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from askless.errors import AsklessError, NetworkWarning, warn
from askless.execution import Progress
from askless.features.network.fitting import can_be_had, fit_network
from askless.features.network.joined import Joined
from askless.project.data.network_items import JoinedItems
from askless.project.history.state import State
from askless.project.open_project import OpenProject
from askless.project.prepared import Prepared
from askless.store import Entry


def network_to_come(project: OpenProject) -> float | None:
    """The share of its work that is done, if a network has yet to join."""
    own = project.without_network
    joining = own.network
    is_settled = joining.joined or joining.is_unavailable or project.state.pool.network is not None
    if is_settled or not own.items.fit.roles.network:
        return None
    return joining.progress.share if joining.progress else 0.0


def check_network_has_joined(project: OpenProject) -> None:
    """Refuse if a network has yet to join. This is for the page's requests, none of which may wait
    for it."""
    if (share := network_to_come(project)) is not None:
        raise AsklessError(f"That needs the network, which is {share:.0%} done; go on answering.")


def join_network(project: OpenProject) -> None:
    """Wait for the network, if one is to come. Unless the caller holds the lock, others can go on
    asking."""
    with project.lock:
        project.refresh()
        if network_to_come(project) is None:
            return
        own, datasets = project.without_network, project.state.pool.datasets
        latest = project.state.latest_network
        earlier = None if latest is None else project.networks.load(latest)
        own.items.load_transform()
    joining = own.network
    with project.networks.lock:  # Whoever comes second finds the work done.
        joining.ready = joining.ready or _run(project, own, earlier)
    if not (ready := joining.ready):
        return
    with project.lock:
        joining.joined = joining.joined or ready
        # On a disk that can't be written, it has joined for this process alone.
        with suppress(AsklessError), project.writing():
            pool, network = project.state.pool, ready.items.transform.network
            if network and pool.datasets == datasets and pool.network is None:
                number = project.networks.save(network)
                joined = {"network": number, "datasets": datasets}
                project.store.append([Entry("prepared", value=joined)])
                joining.fit = number
                own.loop = own.sample = None  # Their memory is no longer needed.
        project.delete_old_indexes()


@contextmanager
def rejoining(project: OpenProject) -> Iterator[None]:
    """Wrap a change of items, after which a network that had joined does so again."""
    had_joined = project.state.pool.network is not None
    yield
    if had_joined:
        try:
            join_network(project)
        except AsklessError as error:  # The change itself has been saved.
            warn([str(error)], NetworkWarning)


def network_notes(project: OpenProject) -> list[str]:
    """What the summary says about the default network. One that the user named needs no note."""
    choice = project.items.fit.roles.network
    if not choice or not choice.is_default:
        return []
    if not (network := project.items.transform.network):
        return [f"The network {choice.name} is to join, as the images extra is there (--network)."]
    in_full = f"to save time; --network {choice.name} runs it in full"
    if network.distilled:
        return [f"The network ran on {network.images:,} images, and is imitated on all, {in_full}."]
    if patches := network.vectors.patches:
        return [f"The network looked at {patches} patches of each image, {in_full}."]
    return []


def _run(project: OpenProject, own: Prepared, earlier: Joined | None) -> Prepared | None:
    items, choice = own.items, own.items.fit.roles.network
    assert choice
    if own.network.is_unavailable or not can_be_had(choice):
        own.network.is_unavailable = True
        return None
    cheap, sources = items.features().matrix, [dataset.learnt for dataset in items.datasets]
    progress = own.network.progress = Progress(f"Running {choice.name}")
    network = fit_network(
        choice, items.transform, sources, cheap, project.networks.kept, progress, earlier
    )
    ready = Prepared(JoinedItems(items, network, progress))
    loop = project.start_loop(ready)
    if project.methods.has_strategy:
        loop.ask(State(project.task), 1)  # This fills the caches.
    return ready
