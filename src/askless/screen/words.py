"""A screen's result in sentences."""

from typing import Any

from askless.errors import counted


def plate_in_words(plate: dict[str, Any]) -> str:
    controls = (
        f"{own['mean']:.1%} in {counted(own['wells'], f'{kind} control')}"
        for kind in ("negative", "positive")
        if (own := plate[kind])["wells"]
    )
    quality = "no Z'" if plate["z_prime"] is None else f"Z' {plate['z_prime']:.2f}"
    return f"{'; '.join([quality, *controls, counted(plate['hits'], 'hit')])}."


def curve_in_words(curve: dict[str, Any], unit: str | None) -> str:
    name = curve["compound"] or "The dose series"
    if curve["ec50"] is None:
        return f"{name}: no EC50. {curve['note']}"
    ec50, low, high = (f"{float(f'{curve[key]:.3g}'):g}" for key in ("ec50", "low", "high"))
    return f"{name}: EC50 {' '.join(filter(None, [ec50, unit]))} ({low} to {high})."


def treatment_of(well: dict[str, Any]) -> str:
    dose = None if well["dose"] is None else f"{well['dose']:g}"
    return " at ".join(filter(None, [well["compound"], dose]))
