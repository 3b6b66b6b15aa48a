"""From each well's counts to the screen's result. docs/screens.md gives the method."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, cast

import numpy as np
import polars as pl

from askless.arrays import Floats, Indices, Mask
from askless.errors import AsklessError, check_choice, check_number, counted, listing
from askless.results import ControlWells, DoseCurve, Hits, ScoredPlate, ScoredWell
from askless.screen.curves import Curve, fit_curve
from askless.screen.design import Control, controls_in
from askless.screen.patterns import find_patterns
from askless.screen.scores import p_values, q_values, robust_z, z_prime
from askless.screen.tallies import WellCounts, doses_in

FEWEST_NEGATIVES = 3
# A well has few cells below this part of its plate's median.
FEW_CELLS = 0.3
LEAST_GAP = 0.02
GOOD_Z_PRIME, MOST_UNSURE = 0.5, 0.35
IS_NEGATIVE, IS_POSITIVE = (pl.col("control").eq_missing(each.value) for each in Control)
FOR_CONTROLS = "mark them negative or positive in a plate map's column control"


def score_screen(
    counted_wells: WellCounts,
    classes: Sequence[Any],
    label: Any,
    fdr: float,
    dose_unit: str | None = None,
    by_the_model: Indices | None = None,
) -> Hits:
    """Score the wells for the class `label`, or else for the one that best parts the controls.

    `by_the_model` are the counts if the model had labelled the cells that the expert picked.
    """
    check_number("the false discovery rate", fdr, 0, 1, above=True)
    names, (wells, counts) = list(map(str, classes)), counted_wells
    if label is not None:
        check_choice("class", str(label), names)
    column = _likeliest_class(wells, counts) if label is None else names.index(str(label))
    doses, unit = doses_in(wells["dose"], dose_unit)
    unmended = (counts if by_the_model is None else by_the_model)[:, column]
    wells = wells.with_columns(count=counts[:, column], unmended=unmended, dose=doses)
    unplaced = wells.filter(pl.col("well").is_null())["cells"].sum()
    unread = counted_wells.wells["dose"].filter(doses.is_null()).drop_nulls()
    wells = wells.drop_nulls("well").with_columns(share=pl.col("count") / pl.col("cells"))
    direction = _direction(wells)
    scored = [_score_plate(own, direction) for own in wells.partition_by("plate")]
    wells = pl.concat([own for _, own in scored])
    q = np.full(len(wells), np.nan)
    q[wells["p"].is_not_null()] = q_values(wells["p"].drop_nulls().to_numpy())
    wells = wells.with_columns(q=pl.Series(q, nan_to_null=True), hit=pl.Series(q <= fdr))
    hits = dict(wells.group_by("plate").agg(pl.col("hit").sum()).rows())
    columns = [*counted_wells.wells.columns, "count", "share", "z_score", "p", "q", "hit", "flags"]
    notes = []
    if unplaced:
        notes.append(f"Left out {counted(int(unplaced), 'cell')} with no well.")
    if len(unread):
        notes.append(
            "These doses are not numbers in the others' unit, so no curve has them:"
            f" {listing(unread.unique().sort())}."
        )
    return {
        "class": classes[column],
        "fdr": fdr,
        "direction": {1: "higher", -1: "lower", 0: "either"}[direction],
        "dose_unit": unit,
        "plates": [plate | {"hits": hits[plate["plate"]]} for plate, _ in scored],
        "wells": cast(list[ScoredWell], wells.select(columns).rows(named=True)),
        "curves": _curves(wells),
        "notes": notes,
    }


def check_controls(places: Iterable[pl.DataFrame]) -> None:
    """Refuse a screen in which no plate could be scored."""
    wells = pl.concat(each.select("plate", "well", "control").unique() for each in places)
    wells = wells.drop_nulls("well").with_columns(controls_in(wells.drop_nulls("well")["control"]))
    if not wells["control"].count():
        raise AsklessError(
            f"No well is a control; {FOR_CONTROLS} and give it with --plate-map, or name their"
            " column with --control."
        )
    most = wells.group_by("plate").agg(IS_NEGATIVE.sum())["control"].to_numpy().max()
    if most < FEWEST_NEGATIVES:
        raise AsklessError(
            f"Hits need at least {FEWEST_NEGATIVES} negative control wells on a plate, and the most"
            f" that any has is {most}; {FOR_CONTROLS}."
        )


def _likeliest_class(wells: pl.DataFrame, counts: Any) -> int:
    """The class that the positives, or else all wells, have most of beyond the negatives."""
    shares = counts / wells["cells"].to_numpy()[:, None]
    negative, positive = wells.select(IS_NEGATIVE, IS_POSITIVE.alias("other")).to_numpy().T
    treated = shares[positive] if positive.any() else shares
    return int((treated.mean(0) - shares[negative].mean(0)).argmax())


def _direction(wells: pl.DataFrame) -> int:
    """Hits lie on the side of the positive controls, if those plainly lie on one."""
    positives, negatives = (
        wells.filter(each)["share"].to_numpy() for each in (IS_POSITIVE, IS_NEGATIVE)
    )
    gap = positives.mean() - negatives.mean() if len(positives) else 0
    return int(np.sign(gap)) if abs(gap) > 2 * negatives.std() else 0


def _score_plate(wells: pl.DataFrame, direction: int) -> tuple[ScoredPlate, pl.DataFrame]:
    counts, cells, shares = (wells[name].to_numpy() for name in ("count", "cells", "share"))
    is_negative, is_positive = wells.select(IS_NEGATIVE, IS_POSITIVE.alias("other")).to_numpy().T
    has_few = cells < FEW_CELLS * np.median(cells)
    negatives, positives = is_negative & ~has_few, is_positive & ~has_few
    quality = z_prime(shares[positives], shares[negatives])
    can_compare = positives.any() and negatives.any()
    gap = abs(shares[positives].mean() - shares[negatives].mean()) if can_compare else 1
    are_apart = bool(gap > LEAST_GAP and (quality or 0) >= 0)
    is_odd = _odd_controls(shares, negatives, positives)
    flags = {"few cells": has_few, "unlike the other controls": is_odd}
    notes = []
    if has_few.any():
        notes.append(f"Few cells in {listing(wells['well'].filter(has_few), 12)}.")
    if is_odd.any():
        odd = listing(wells["well"].filter(is_odd), 12)
        notes.append(f"Unlike the other controls of their kind: {odd}.")
    usable, is_sample = negatives & ~is_odd, ~is_negative & ~is_positive
    z, p = np.full((2, len(wells)), np.nan)
    if usable.sum() >= FEWEST_NEGATIVES:
        z = robust_z(shares, shares[usable], float(np.median(cells[usable])))
        alike = _replicates(wells, ~is_negative & ~has_few & ~is_odd)
        # Controls that were mended have fewer of the model's mistakes than other wells that are
        # just as inert, which would then pass for hits.
        controls = wells["unmended"].to_numpy()[usable]
        found = p_values(counts, cells, controls, cells[usable], direction, alike)
        p[is_sample] = found[is_sample]
    else:
        notes.append(
            f"It has {counted(int(usable.sum()), 'usable negative control')} and needs"
            f" {FEWEST_NEGATIVES}, so its wells are not scored."
        )
    for place, shift, own in find_patterns(
        wells.with_columns(share=np.where(has_few, np.nan, shares)).fill_nan(None)
    ):
        flags[f"{place} drifts"] = own
        side = "higher" if shift > 0 else "lower"
        notes.append(f"In {place}, shares are {100 * abs(shift):.0f} points {side} than elsewhere.")
    if not are_apart:
        notes.append(
            "The two kinds of control are not told apart, so this plate can't be relied on; check"
            " the plate map, or label more cells."
        )
    elif quality is None:
        notes.append("Z' needs at least 2 positive and 2 negative control wells.")
    plate: ScoredPlate = {
        "plate": wells["plate"][0],
        "z_prime": quality,
        "controls_are_apart": are_apart if can_compare else None,
        "wells": len(wells),
        "cells": int(cells.sum()),
        "negative": _summary(shares[negatives]),
        "positive": _summary(shares[positives]),
        "notes": notes,
        "hits": 0,  # They are counted once every plate has its p-values.
    }
    return plate, wells.with_columns(
        z_score=pl.Series(z, nan_to_null=True),
        p=pl.Series(p, nan_to_null=True),
        flags=pl.Series(
            [[n for n, own in flags.items() if own[at]] for at in range(len(wells))],
            dtype=pl.List(pl.String),
        ),
        usable=~has_few & ~is_odd,
    )


def _replicates(wells: pl.DataFrame, among: Mask) -> list[Indices]:
    """The positions of each group of wells that were treated alike."""
    treatment = "control", "compound", "dose"
    known = wells.with_row_index("at").filter(
        among, pl.any_horizontal(pl.col(treatment).is_not_null())
    )
    return [own["at"].to_numpy() for own in known.partition_by(treatment)]


def _odd_controls(shares: Floats, negatives: Mask, positives: Mask) -> Mask:
    """Where the two kinds lie well apart, those that look like the other kind, as after a slip of
    the pipette. They still count in Z', which is there to show such things."""
    if not (negatives.any() and positives.any()):
        return np.zeros(len(shares), bool)
    low, high = np.median(shares[negatives]), np.median(shares[positives])
    scatter = np.median(abs(shares - np.where(positives, high, low))[negatives | positives])
    is_like_positive = abs(shares - high) < abs(shares - low)
    are_apart = abs(high - low) > max(15 * float(scatter), 0.1)
    return are_apart & ((negatives & is_like_positive) | (positives & ~is_like_positive))


def _summary(shares: Floats) -> ControlWells:
    return {
        "wells": len(shares),
        "mean": float(shares.mean()) if len(shares) else None,
        "deviation": float(shares.std(ddof=1)) if len(shares) > 1 else None,
    }


def _curves(wells: pl.DataFrame) -> list[DoseCurve]:
    """A curve for each compound with more than one dose."""
    usable, curves = wells.filter("usable"), []
    negatives = usable.filter(IS_NEGATIVE)
    samples = usable.filter(pl.col("control").is_null() & pl.col("dose").is_not_null())
    series = samples.filter(pl.col("dose").n_unique().over("compound") > 1)
    for own in series.partition_by("compound"):
        dosed = own.filter(pl.col("dose") > 0)
        beside = negatives["plate"].is_in(own["plate"].implode())
        untreated = pl.concat(
            [negatives["share"].filter(beside), own.filter(pl.col("dose") <= 0)["share"]]
        )
        curve = fit_curve(dosed["dose"].to_numpy(), dosed["share"].to_numpy(), untreated.to_numpy())
        if own["compound"][0] is None and samples["compound"].count():
            curve = Curve(note=f"These wells name no compound: {listing(own['well'])}.")
        described = {"compound": own["compound"][0], **asdict(curve), "wells": len(own)}
        curves.append(cast(DoseCurve, described))
    return curves


def judge_new_plates(result: Hits, places: pl.DataFrame, is_unsure: Mask, notes: list[str]) -> Hits:
    """Add whether the model needs answers about them. For each cell, `places` says where it is,
    and `is_unsure` whether the model has little confidence in it."""
    weak = [
        p["plate"]
        for p in result["plates"]
        if p["controls_are_apart"] is False or (p["z_prime"] or 1) < GOOD_Z_PRIME
    ]
    reasons = [f"the controls are not well apart on {listing(weak)}"] if weak else []
    unsure, are_proved = float(is_unsure.mean()), all(p["z_prime"] for p in result["plates"])
    # Doubt that is as common in the controls, which the model tells apart, has been answered.
    is_control = controls_in(places["control"]).is_not_null().to_numpy()
    answered = is_unsure[is_control].mean() if are_proved and not weak else 0
    if unsure - answered > MOST_UNSURE:
        reasons.append(f"the model has low confidence in {unsure:.0%} of the cells")
    advice = "The controls are well apart, so the model needs no more answers for this."
    if reasons:
        advice = (
            f"This needs a few more answers, as {' and '.join(reasons)}. Look at the controls;"
            " if they are sound, take it in with `askless add` and answer about 30 questions."
        )
    elif any(plate["z_prime"] is None for plate in result["plates"]):
        advice = "The model knows these cells, but only positive controls could prove it right."
    return result | {
        "needs_answers": bool(reasons),
        "advice": advice,
        "notes": notes + result["notes"],
    }
