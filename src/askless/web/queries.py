"""What the page's views read. None of it changes the project."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from askless.explore import browsing, explaining
from askless.explore.columns import column_summary, columns_to_count_by
from askless.explore.fields import field_of_well
from askless.explore.filters import Filter
from askless.explore.finding import prototypes
from askless.explore.map import pool_map
from askless.explore.previews import previews
from askless.project import OpenProject, progress
from askless.project.network import check_network_has_joined
from askless.project.steps.undoing import to_undo
from askless.quality.agreement import agreement
from askless.quality.counts import counts
from askless.quality.screening import DEFAULT_FDR, hits
from askless.quality.status import status
from askless.screen import Well, column_for, column_of_wells, plate_shape, words
from askless.sharing import SharedProject
from askless.web import cards
from askless.web.cards import Json, as_json
from askless.web.reading import sections

MOST_COLUMNS_LISTED = 2000
FIELDS_PREVIEWED = CLASSES_PREDICTED = ANSWERS_BEHIND = 4


def queries(shared: SharedProject) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/reading")
    def get_reading() -> Any:
        return shared.read(sections)

    @router.get("/previews")
    def get_previews() -> Any:
        source = shared.read(lambda project: project.items.datasets[0].shown)
        return [asdict(each) for each in previews(source, FIELDS_PREVIEWED)]

    @router.get("/earlier")
    def get_earlier(who: str) -> Any:
        return shared.read(_latest_step, who)

    @router.get("/item")
    def get_item(id: str, field: bool = False, blind: bool = True) -> Any:
        card = shared.read(cards.card, id, field, blind)
        return shared.read(cards.with_likeliest, [card])[0]

    @router.get("/position")
    def get_position() -> Any:
        return shared.read(lambda project: project.log.position)

    @router.get("/tiles")
    def get_tiles(id: Annotated[list[str], Query(max_length=200)]) -> Any:
        return JSONResponse(shared.read(cards.tiles, id))

    @router.get("/prediction")
    def get_prediction(id: str) -> Any:
        return shared.read(_prediction, id)

    @router.post("/browse")
    def browse(
        wanted: Filter,
        listing: str,
        start: int = 0,
        count: int = 0,
        columns: Annotated[list[str] | None, Query()] = None,
    ) -> Any:
        found = shared.read(browsing.browse, wanted, start, count, listing, columns)
        return JSONResponse({**found, "items": [as_json(item) for item in found["items"]]})

    @router.get("/choices")
    def get_choices() -> Any:
        return shared.read(_things_to_filter_by)

    @router.get("/column")
    def get_column(name: str) -> Any:
        return shared.read(column_summary, name)

    @router.get("/prototypes")
    def get_prototypes() -> Any:
        return shared.read(_prototypes)

    @router.get("/progress")
    def get_progress() -> Any:
        return [each["time"] for each in shared.read(progress.history)]

    @router.get("/map")
    def get_map() -> Any:
        shared.read(_check_is_prepared)
        points = pool_map(shared.unlocked)
        names = shared.read(lambda project: [cards.blind_name(project, p["id"]) for p in points])
        return [as_json(p) | {"name": name} for p, name in zip(points, names, strict=True)]

    @router.get("/advice")
    def get_advice() -> Any:
        return asdict(shared.advice())

    @router.get("/trust")
    def get_trust() -> Any:
        return shared.read(_trust)

    @router.get("/counts")
    def get_counts(by: str, label: str, plate: str | None = None) -> Any:
        return shared.read(_counts, by, label, plate)

    @router.get("/screen")
    def get_screen(label: str | None = None) -> Any:
        return shared.read(_screen, label)

    @router.get("/field")
    def get_field(plate: str, well: str, at: int = 0) -> Any:
        return shared.read(_field, plate, well, at)

    return router


def _check_is_prepared(project: OpenProject) -> None:
    progress.check_is_prepared(project.state.pool.is_whole)


def _check_model_is_finished(project: OpenProject) -> None:
    _check_is_prepared(project)
    check_network_has_joined(project)


def _latest_step(project: OpenProject, who: str) -> Json | None:
    """That person's latest step, which the page asks about before it undoes it."""
    if not who.strip() or not (step := to_undo(project, who)):
        return None
    return {"number": step.number, "text": cards.in_blind_words(project, step), "time": step.time}


def _prediction(project: OpenProject, item: str) -> Json:
    _check_is_prepared(project)
    shares = explaining.probabilities(project, item)
    behind = explaining.explain(project, item, ANSWERS_BEHIND) if project.state.answers else []
    return {
        "shares": [[str(label), share] for label, share in shares.items()][:CLASSES_PREDICTED],
        "behind": cards.tiles(project, [each["id"] for each in behind]),
    }


def _things_to_filter_by(project: OpenProject) -> Json:
    columns = project.items.datasets[0].shown.user_columns
    return {"columns": columns[:MOST_COLUMNS_LISTED], "people": progress.people(project)}


def _prototypes(project: OpenProject) -> list[tuple[str, list[Json]]]:
    if not project.state.pool.is_whole:
        return []
    of_each_class = 5 if len(project.state.classes) < 30 else 3
    found = prototypes(project, of_each_class)
    return [(str(label), cards.tiles(project, items)) for label, items in found.items()]


def _trust(project: OpenProject) -> Json:
    _check_is_prepared(project)
    found = status(project, advise=False)
    plate, well = column_for("plate", found["columns"]), column_for("well", found["columns"])
    others = [name for name in columns_to_count_by(project) if name not in (plate, well)]
    return {
        "accuracy": found["accuracy"],
        "pairs": agreement(project)["pairs"],
        "groups": [name for name in (well, plate, *others) if name],
        "plate": plate,
        "well": well,
    }


def _counts(project: OpenProject, by: str, label: str, plate: str | None) -> Json:
    """The counts of one class. Where the groups are wells, each has its place on the plate."""
    _check_model_is_finished(project)
    table = counts(project, [plate, by] if plate else [by])
    table = table.filter([str(each) == label for each in table["class"]])
    naming = table.columns[: table.columns.index("class") + 1]
    group = naming[-2]
    names = table[group].unique().to_list() if column_of_wells(table[[group]]) else []
    wells = {name: well for name in names if (well := Well.parse(str(name)))}
    rows = [
        {"well": wells.get(row[group]), "group": [str(row[name]) for name in naming]}
        | {name: value for name, value in row.items() if name not in naming}
        for row in table.iter_rows(named=True)
    ]
    return {"rows": rows, **_layout(wells.values())}


def _screen(project: OpenProject, label: str | None) -> Json:
    _check_model_is_finished(project)
    found = hits(project, label, None, DEFAULT_FDR)
    wells: list[Json] = [
        {**well, "place": Well.parse(well["well"]), "treatment": words.treatment_of(well)}
        for well in found["wells"]
    ]
    plates = []
    for plate in found["plates"]:
        places = (w["place"] for w in wells if w["plate"] == plate["plate"] and w["place"])
        plates.append({**plate, **_layout(places), "words": words.plate_in_words(plate)})
    curves = [
        {**curve, "words": words.curve_in_words(curve, found["dose_unit"])}
        for curve in found["curves"]
    ]
    label = str(found["class"])
    return {**found, "class": label, "wells": wells, "plates": plates, "curves": curves}


def _field(project: OpenProject, plate: str, well: str, at: int) -> Json:
    _check_model_is_finished(project)
    found = field_of_well(project, plate, well, at, cards.SIDE_OF_A_FIELD)
    return as_json(found) | {"cells": [as_json(cell) for cell in found["cells"]]}


def _layout(wells: Iterable[Well]) -> Json:
    height, width = plate_shape(wells)
    return {"letters": [Well(row + 1, 1).row_name for row in range(height)], "columns": width}
