"""What the page's views read. None of it changes the project."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from askless.explore.filters import Filter
from askless.project.progress import check_is_prepared
from askless.project.summary import in_words
from askless.screen import Well, column_for, column_of_wells, plate_shape, words
from askless.web.cards import as_json, card, in_blind_words, tiles, with_likeliest
from askless.web.steps import check_network_has_joined

if TYPE_CHECKING:
    from askless.api import Project

MOST_FILES_LISTED = MOST_COLUMNS_LISTED = 2000


def queries(project: Project) -> APIRouter:
    router = APIRouter(prefix="/api")

    def whole() -> None:
        check_is_prepared(project.progress()["prepared"])

    @router.get("/reading")
    def reading() -> Any:
        found = project.reading
        return {
            "lines": in_words(found),
            "outlined": found["nuclei"] is not None,
            "leftOut": found["files_left_out"][:MOST_FILES_LISTED],
        }

    @router.get("/previews")
    def previews() -> Any:
        return list(map(asdict, project.previews()))

    @router.get("/earlier")
    def earlier(who: str) -> Any:
        """That person's latest step, which the page asks about before it undoes it."""
        step = project.to_undo(who) if who.strip() else None
        return step and {
            "number": step.number,
            "text": in_blind_words(project, step),
            "time": step.time,
        }

    @router.get("/item")
    def item(id: str, field: bool = False, blind: bool = True) -> Any:
        found = card(project, id, longest=1400 if field else 512, field=field, blind=blind)
        return with_likeliest(project, [found])[0]

    @router.get("/position")
    def position() -> Any:
        return project.position

    @router.get("/tiles")
    def some_tiles(id: Annotated[list[str], Query(max_length=200)]) -> Any:
        return JSONResponse(tiles(project, id))

    @router.get("/guess")
    def guess(id: str) -> Any:
        whole()
        shares, state = project.guess(id), project.progress()
        behind = project.explain(id, 4) if state["answered"] > state["audited"] else []
        return {
            "shares": [[str(label), share] for label, share in shares.items()][:4],
            "behind": tiles(project, [each["id"] for each in behind]),
        }

    @router.post("/browse")
    def browse(
        wanted: Filter,
        listing: str,
        start: int = 0,
        count: int = 0,
        columns: Annotated[list[str] | None, Query()] = None,
    ) -> Any:
        found = project.browse(start, count, listing=listing, columns=columns, **vars(wanted))
        return JSONResponse(found | {"items": list(map(as_json, found["items"]))})

    @router.get("/choices")
    def choices() -> Any:
        """What the items can be filtered by."""
        return {"columns": project.columns[:MOST_COLUMNS_LISTED], "people": project.people}

    @router.get("/column")
    def column(name: str) -> Any:
        return project.column_summary(name)

    @router.get("/prototypes")
    def prototypes() -> Any:
        if not project.progress()["prepared"]:
            return []
        few = 5 if len(project.classes) < 30 else 3
        return [
            [str(label), tiles(project, items)] for label, items in project.prototypes(few).items()
        ]

    @router.get("/progress")
    def progress() -> Any:
        return [each["time"] for each in project.history()]

    @router.get("/map")
    def points() -> Any:
        whole()
        return [
            as_json(point) | {"name": project.blind_name(point["id"])} for point in project.map()
        ]

    @router.get("/advice")
    def advice() -> Any:
        return asdict(project.advice())

    @router.get("/trust")
    def trust() -> Any:
        whole()
        status, agreement = project.status(advise=False), project.agreement()
        places = [column_for("plate", status["columns"]), column_for("well", status["columns"])]
        others = [name for name in project.columns_to_count_by() if name not in places]
        return {
            "accuracy": status["accuracy"],
            "pairs": agreement["pairs"],
            "groups": [*filter(None, places[::-1]), *others],
            "plate": places[0],
            "well": places[1],
        }

    @router.get("/counts")
    def counts(by: str, label: str, plate: str | None = None) -> Any:
        whole()
        check_network_has_joined(project)
        table = project.counts([plate, by] if plate else [by])
        groups = table.columns[: table.columns.index("class") + 1]
        table = table.filter([str(each) == label for each in table["class"]])
        names = table[groups[-2]].unique().to_list() if column_of_wells(table[[groups[-2]]]) else []
        wells = {name: well for name in names if (well := Well.parse(str(name)))}
        return {
            "rows": [
                {
                    "well": wells.get(row[groups[-2]]),
                    "group": [str(row.pop(n)) for n in groups],
                    **row,
                }
                for row in table.iter_rows(named=True)
            ],
            **_layout(wells.values()),
        }

    @router.get("/screen")
    def screen(label: str | None = None) -> Any:
        whole()
        check_network_has_joined(project)
        found = project.hits(label)
        for well in found["wells"]:
            well |= {"place": Well.parse(well["well"]), "treatment": words.treatment_of(well)}
        for plate in found["plates"]:
            own = (w["place"] for w in found["wells"] if w["plate"] == plate["plate"])
            plate |= _layout(filter(None, own)) | {"words": words.plate_in_words(plate)}
        for curve in found["curves"]:
            curve["words"] = words.curve_in_words(curve, found["dose_unit"])
        return found | {"class": str(found["class"])}

    @router.get("/field")
    def field(plate: str, well: str, at: int = 0) -> Any:
        whole()
        check_network_has_joined(project)
        found = project.field(plate, well, at)
        return as_json(found | {"cells": list(map(as_json, found["cells"]))})

    return router


def _layout(wells: Iterable[Well]) -> dict[str, Any]:
    height, width = plate_shape(wells)
    return {"letters": [Well(row + 1, 1).row_name for row in range(height)], "columns": width}
