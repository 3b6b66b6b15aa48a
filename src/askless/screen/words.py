"""A screen's result in sentences."""

from askless.errors import counted
from askless.results import DoseCurve, ScoredPlate, ScoredWell


def plate_in_words(plate: ScoredPlate) -> str:
    controls = (
        f"{own['mean']:.1%} in {counted(own['wells'], f'{kind} control')}"
        for kind, own in (("negative", plate["negative"]), ("positive", plate["positive"]))
        if own["wells"]
    )
    quality = "no Z'" if plate["z_prime"] is None else f"Z' {plate['z_prime']:.2f}"
    return f"{'; '.join([quality, *controls, counted(plate['hits'], 'hit')])}."


def curve_in_words(curve: DoseCurve, unit: str | None) -> str:
    name = curve["compound"] or "The dose series"
    if curve["ec50"] is None:
        return f"{name}: no EC50. {curve['note']}"
    ec50, low, high = map(_three_figures, (curve["ec50"], curve["low"], curve["high"]))
    return f"{name}: EC50 {' '.join(filter(None, [ec50, unit]))} ({low} to {high})."


def _three_figures(dose: float | None) -> str:
    rounded = float(f"{dose:.3g}")
    return f"{rounded:g}"


def treatment_of(well: ScoredWell) -> str:
    dose = None if well["dose"] is None else f"{well['dose']:g}"
    return " at ".join(filter(None, [well["compound"], dose]))
