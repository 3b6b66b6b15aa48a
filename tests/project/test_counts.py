import numpy as np
import polars as pl
import pytest
from helpers import answer

from askless import AsklessError, Project
from askless.report.figures import heat_map


def screen(hit_shares, cells=300, apart=2.5, seed=0):
    rng, well = np.random.default_rng(seed), np.repeat(range(len(hit_shares)), cells)
    y = (rng.random(len(well)) < np.take(hit_shares, well)).astype(int)
    X = rng.normal(size=(len(well), 5)) + apart * np.outer(y, [1, 1, 0, 0, 0]) / 2**0.5
    return pl.DataFrame(X).with_columns(well=well), y, well


def audit(project, y, count):
    project.tell_all({item: y[item] for item in project.audit(count)})


def holds(table, y, well):
    rows = table.select("well", "class", "low", "high").rows()
    return [low <= np.mean(y[well == own] == label) <= high for own, label, low, high in rows]


@pytest.mark.parametrize("audited", [0, 150])
def test_intervals_hold_in_wells_with_no_hits_and_with_many(audited):
    held = []
    for seed in range(15):
        table, y, well = screen([0, 0, 0.02, 0.1, 0.5, 0.95], seed=seed)
        answer(project := Project(table), y, 60, batch=5)
        audit(project, y, audited)
        held += holds(project.counts("well"), y, well)
    assert np.mean(held) >= 0.95


def test_an_audit_moves_the_shares_towards_the_truth():
    table, y, well = screen([0, 0.95], cells=2000, apart=2)
    answer(project := Project(table), y, 60, batch=5)
    truth, before = np.array([0, y[well == 1].mean()]), project.counts("well")["share"][1::2]
    audit(project, y, 400)
    after = project.counts("well").filter(pl.col("class") == 1)["share"]
    before = before if project.classes[1] == 1 else 1 - before
    assert np.abs(after.to_numpy() - truth).max() < np.abs(before.to_numpy() - truth).max() / 2


def test_a_clean_audit_leaves_a_share_alone_and_two_classes_agree():
    y = np.arange(36) < 22
    project = Project(pl.DataFrame({"well": "A01", "x": 10 * y + np.arange(36) / 36}))
    answer(project, y, 6)
    for more in (5, 25):
        audit(project, y, more)
        other, own = project.counts("well").sort("class").rows(named=True)
        assert own["share"] == pytest.approx(22 / 36, abs=1e-4)
        assert (own["low"], own["high"]) == pytest.approx((1 - other["high"], 1 - other["low"]))


def test_a_class_that_only_the_audit_has_seen():
    rng, well = np.random.default_rng(0), np.repeat(range(8), 300)
    y = np.where((well == 7) & (rng.random(2400) < 0.6), 2, rng.integers(0, 2, 2400))
    table = pl.DataFrame(5 * np.eye(4)[y] + rng.normal(size=(2400, 4))).with_columns(well=well)
    project = Project(table, labels=dict(enumerate(y[:80])), classes=[0, 1, 2])
    unlearnt = project.counts("well").filter(pl.col("class") == 2)
    assert unlearnt["low"].null_count() == 8
    assert "no interval" in unlearnt["note"][0]
    audit(project, y, 100)
    assert all(holds(project.counts("well"), y, well))


def test_normalising_is_refused_where_it_would_erase_a_plate_of_hits():
    table, _, well = screen([0.1, 0.1, 0.1, 0.9], cells=400, apart=4.2)
    with pytest.raises(AsklessError, match=r"well 3 .* another mix"):
        Project(table, normalise_by="well")

    # A batch effect is what it is for, but a later plate of hits is refused too.
    brighter = table.with_columns(pl.exclude("well") * (1 + pl.col("well")) + 5 * pl.col("well"))
    project = Project(brighter.filter(well < 3), normalise_by="well", labels={0: "a", 1: "b"})
    with pytest.raises(AsklessError, match="another mix"):
        project.predict(brighter.filter(well == 3))


def test_a_heat_map_has_every_plate_on_one_scale_and_takes_no_plate_for_a_well():
    places = [(f"P{plate}", well) for plate in range(1, 16) for well in ("A01", "B02")]
    table = pl.DataFrame(places * 2, ["batch", "place"], orient="row").with_columns(x=np.arange(60))
    project = Project(table, use=["x"], labels={0: "a", 59: "b"})
    assert heat_map(project.counts("batch")) is None
    panels = [axes for axes in heat_map(project.counts(["batch", "place"])).axes if axes.images]
    assert [(len(axes.texts), axes.images[0].get_array().count()) for axes in panels] == [
        (15, 30)
    ] * 2
