"""What the page's views read. None of it changes the project."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

from fastapi import APIRouter

from askless.errors import AsklessError
from askless.labels import name_of
from askless.project.reading import in_words
from askless.screen import Well, column_for, column_of_wells, plate_shape, words
from askless.sources.unused import Unused
from askless.web.steps import as_json, card, check_network_has_joined, in_blind_words

if TYPE_CHECKING:
    from askless.api import Project

TILES, MOST_OVERRULED = 24, 96
THUMBNAIL = 160
MOST_FILES_LISTED = 2000


def queries(project: "Project") -> APIRouter:
    router = APIRouter(prefix="/api")

    def tiles(items: list[Any], notes: list[str] | None = None) -> list[dict[str, Any]]:
        cards = [card(project, item, longest=THUMBNAIL) for item in items]
        return [
            each | {"note": note}
            for each, note in zip(cards, notes or [""] * len(cards), strict=True)
        ]

    def whole() -> None:
        if not project.progress()["prepared"]:
            raise AsklessError("The rest of the items are still being prepared; try again shortly.")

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
        return card(project, id, longest=1400 if field else 512, field=field, blind=blind)

    @router.get("/guess")
    def guess(id: str) -> Any:
        whole()
        shares, state = project.guess(id), project.progress()
        behind = project.explain(id, 4) if state["answered"] > state["audited"] else []
        return {
            "shares": [[str(label), share] for label, share in shares.items()][:4],
            "behind": tiles(
                [a["id"] for a in behind], [f"{a['weight']:.0%} of the say" for a in behind]
            ),
        }

    @router.get("/find")
    def find(
        by: Literal["text", "item", "class", "outliers", "history", "overruled"], what: str = ""
    ) -> Any:
        if by == "text":
            return tiles(project.search(what, TILES))
        if by == "history":
            latest = project.history()[::-1][:TILES]
            return tiles([each["id"] for each in latest], [each["who"] or "" for each in latest])
        whole()
        if by == "overruled":
            check_network_has_joined(project)
            found = project.overruled(MOST_OVERRULED + project.progress()["answered"])
            found = [each for each in found if each["source"] == "model"][:MOST_OVERRULED]
            notes = ["{} → {}".format(name_of(e["guess"]), name_of(e["label"])) for e in found]
            return tiles([each["id"] for each in found], notes)
        if by == "outliers":
            return tiles(project.outliers(TILES))
        return tiles(
            project.similar(what, TILES) if by == "item" else project.ask(TILES, like=what)
        )

    @router.get("/prototypes")
    def prototypes() -> Any:
        if not project.progress()["prepared"]:
            return []
        few = 5 if len(project.classes) < 30 else 3
        return [[str(label), tiles(items)] for label, items in project.prototypes(few).items()]

    @router.get("/progress")
    def progress() -> Any:
        return [each["time"] for each in project.history()]

    @router.get("/map")
    def points() -> Any:
        whole()
        return [
            point
            | {
                "id": str(point["id"]),
                "name": project.blind_name(point["id"]),
                "label": None if point["label"] is None else name_of(point["label"]),
            }
            for point in project.map()
        ]

    @router.get("/advice")
    def advice() -> Any:
        return asdict(project.advice())

    @router.get("/trust")
    def trust() -> Any:
        whole()
        status, agreement = project.status(), project.agreement()
        doubtful = [each for each in project.doubtful(12) if each["chance"] > 0.05]
        conflicts = agreement["conflicts"][:TILES]
        places = [column_for("plate", status["columns"]), column_for("well", status["columns"])]
        learnt = set(status["kinds"].get("numbers", []) + status["kinds"].get("text", []))
        why = status["left_out"]
        others = [name for name in status["columns"] if name not in learnt and name not in places]
        others.sort(key=lambda name: why.get(name) != Unused.PLATE_MAP)
        return {
            "advice": status["advice"],
            "accuracy": status["accuracy"],
            "doubtful": tiles(
                [each["id"] for each in doubtful],
                [f"perhaps {name_of(each['likelier'])}" for each in doubtful],
            ),
            "pairs": agreement["pairs"],
            "conflicts": tiles(
                [each["id"] for each in conflicts],
                ["; ".join(map(": ".join, each["answers"].items())) for each in conflicts],
            ),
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
        for cell in found["cells"]:
            label = None if cell["label"] is None else name_of(cell["label"])
            cell |= {"id": str(cell["id"]), "label": label}
        return found | {"picture": as_json(found["picture"])}

    return router


def _layout(wells: Iterable[Well]) -> dict[str, Any]:
    height, width = plate_shape(wells)
    return {"letters": [Well(row + 1, 1).row_name for row in range(height)], "columns": width}
