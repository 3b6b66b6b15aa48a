import json

import numpy as np
import polars as pl
import pytest
from helpers import answer, blobs, rows_of, run
from scipy import optimize, stats
from sklearn.datasets import load_digits
from sklearn.metrics import cohen_kappa_score

from askless import AsklessError, Project
from askless.quality.accuracy import Audited, draw_audit, estimate_accuracy
from askless.quality.intervals import error_rate, wilson_bounds
from askless.screen.enrichment import enrichment

X, Y = blobs(1500, 4, spread=3)


@pytest.fixture
def project(tmp_path):
    project = Project(X, tmp_path / "p")
    answer(project, Y, 30)
    return project


def audit(project, count=100, truth=Y):
    project.tell_all({item: truth[item] for item in project.audit(count)})


def test_an_audit_is_blind_and_kept_from_learning_until_released(project):
    before = project.predict_proba(X)
    with pytest.raises(AsklessError, match="Only an audit"):
        project.accuracy()
    drawn = project.audit(100)
    assert len(set(drawn) - set(project.labels)) == 100
    assert project.audit(100) == drawn
    assert not set(drawn) & set(project.ask(1500))
    with pytest.raises(AsklessError, match="blind"):
        project.guess(drawn[0])
    audit(project)
    np.testing.assert_array_equal(project.predict_proba(X), before)
    assert list(project.predict()[drawn]) == list(Y[drawn])
    found = Project.open(project.path).accuracy()
    assert found.interval[0] < np.mean(project.predict() == Y) < found.interval[1]
    assert (found.stale, np.sum(found.confusion)) == (None, 100)

    project.release_audit()
    assert (project.predict_proba(X) != before).any()
    assert project.accuracy().precision == found.precision
    assert "released" in project.accuracy().stale
    project.undo()
    assert project.accuracy() == found


def test_later_answers_or_items_make_an_audit_stale_and_a_second_one_narrows_it(project):
    audit(project, 60)
    wide = np.ptp(project.accuracy().interval)
    audit(project, 120)
    assert project.accuracy().answers == 180
    assert np.ptp(project.accuracy().interval) < wide
    answer(project, Y, 40, batch=20)
    assert "40 answers came after" in project.accuracy().stale
    audit(project, 50)
    assert (project.accuracy().stale, project.accuracy().answers) == (None, 50)
    project.add(X[:9] + 1)
    assert "Items were added" in project.accuracy().stale


@pytest.mark.parametrize(("items", "classes"), [(5000, 3), (5000, 150), (160, 2)])
def test_intervals_hold_the_truth_about_95_times_in_100(items, classes):
    rng = np.random.default_rng(0)
    guessed, confidence = rng.zipf(1.6, items) % classes, rng.uniform(0.5, 1, items)
    true = np.where(
        rng.random(items) < confidence - 0.2 * (guessed > 0), guessed, (guessed + 1) % classes
    )
    held = []
    for _ in range(300):
        at, weights = draw_audit(guessed, 1 - confidence, 100, rng)
        drawn = Audited(
            at, true[at], guessed[at], weights, 1 - confidence[at], 1 - confidence.mean()
        )
        found = estimate_accuracy(drawn, range(classes), items - 100, items)
        accuracy = 1 - np.delete(true != guessed, at).sum() / items
        held.append(found.interval[0] <= accuracy <= found.interval[1])
        assert len(set(at)) == 100
    assert np.mean(held) > 0.92


def test_slips_are_the_most_doubtful_answers():
    X, y = blobs(1000, spread=1.3)
    told = np.where(np.arange(1000) % 20 == 7, (y + 1) % 3, y)
    found = Project(X, strategy="pbac", labels=dict(enumerate(told[:200]))).doubtful(12)
    slips = [each for each in found if each["id"] % 20 == 7]
    assert len(slips) == 10
    assert all(each["likelier"] == y[each["id"]] for each in slips)


def test_advice_comes_once_predictions_settle_and_ignores_the_order_of_answers():
    X, y = blobs(1000)
    project = Project(X)
    answer(project, y, 10)
    assert not project.advice().stop
    answer(project, y, 90)
    assert project.advice().stop
    (other := Project(X)).tell_all(dict(reversed(project.labels.items())))
    assert other.advice() == project.advice()
    for item in range(5):
        project.tell(item, f"rare {item}")
    assert "new class" in project.advice().reason
    assert not project.advice().stop


@pytest.mark.parametrize("is_at_the_start", [True, False])
def test_imported_answers_that_lack_classes_do_not_end_the_job(is_at_the_start):
    X, y = load_digits(return_X_y=True)
    given = {int(row): y[row] for row in np.flatnonzero(y < 8)[:600]}
    project = Project(X, labels=given if is_at_the_start else None)
    project.tell_all(given)
    assert not project.advice().stop
    assert "unlike any that has an answer" in project.advice().reason


def test_given_answers_need_some_questions_after_them():
    X, y = blobs(1000)
    project = Project(X, labels=dict(enumerate(y[:300])))
    assert "came with the data" in project.advice().reason
    answer(project, y, 30, batch=10)
    assert project.advice().stop


@pytest.mark.parametrize("how", ["skipped", "left blank", "deleted"])
def test_an_audit_that_loses_its_hard_items_still_holds(project, how):
    drawn, is_wrong = project.audit(300), project.predict() != Y
    hard = [item for item in drawn[:-1] if is_wrong[item]]
    project.tell_all({item: Y[item] for item in drawn if item not in hard})
    if how == "deleted":
        project.tell_all(dict.fromkeys(hard, "unsure"))
        project.remove_class("unsure")
    for item in hard * (how == "skipped"):
        project.skip(item)
    found = project.accuracy()
    assert found.unanswered == len(hard) > 20
    assert found.interval[0] < np.mean(project.predict() == Y) < found.interval[1]
    assert f"{len(hard)} items skipped or passed over" in run("accuracy", project.path).stdout


def test_an_audit_is_narrower_than_a_plain_one_when_doubts_foretell_errors():
    rng, widths = np.random.default_rng(0), []
    doubt = rng.beta(0.25, 3, 20_000).clip(None, 0.5)
    wrong = rng.random(len(doubt)) < doubt
    for _ in range(100):
        at, weights = draw_audit(np.zeros(len(doubt), int), doubt, 200, rng)
        widths.append(np.ptp(error_rate(wrong[at], weights, doubt[at], doubt.mean()).interval))
    assert np.mean(widths) < np.ptp(wilson_bounds(wrong.mean(), np.array(200 / 0.7)))


def test_a_hunt_offers_what_the_model_already_gives_the_class():
    X, y = blobs(6000, 40, classes=4, spread=3)
    y[:30], X[:30, :3] = 4, X[:30, :3] + 25
    project = Project(X, labels={row: y[row] for row in (0, *range(100, 200))})
    given = set(np.flatnonzero(project.predict() == 4)) - {0}
    assert given
    assert given & set(project.ask(4, like=4))


def test_enrichment_is_the_odds_of_passing_the_fitted_prior():
    counts = np.array([[90, 10], [80, 20], [95, 5], [50, 50], [85, 15], [0, 0]])

    def misfit(log_alpha):
        return -stats.betabinom.logpmf(counts[:5, 0], 100, *np.exp(log_alpha)).sum()

    alpha, rng = np.exp(optimize.minimize(misfit, [1, 1]).x), np.random.default_rng(0)
    chance = np.mean(rng.beta(*(alpha + counts[3]), 200_000) > rng.beta(*alpha, 200_000))
    scores, why_not = enrichment(counts)
    assert scores[3, 0] == pytest.approx(np.log10(chance / (1 - chance)), abs=0.03)
    assert np.isnan(scores[5]).all()
    assert why_not is None


def test_a_tiny_plate_gets_counts_and_a_reason_for_having_no_scores():
    frame = pl.DataFrame({"well": ["A01"] * 5 + ["A02"] * 5, "x": range(10)})
    counts = Project(frame, labels={0: "a"}, classes=["a", "b"]).counts("well")
    assert counts["count"].to_list() == [5, 0, 5, 0]
    assert counts["enrichment"].null_count() == 4
    assert "at least 4 groups" in counts["note"][0]


def test_second_opinions_give_agreement_and_conflicts(project):
    first, second = list("aababbab"), list("aabbbbaa")
    for item, one, other in zip(range(8), first, second, strict=True):
        project.tell(item, one, who="first")
        project.second_opinion(item, other, who="second")
    (pair,) = project.agreement()["pairs"]
    assert (pair["agree"], pair["kappa"]) == (0.75, pytest.approx(cohen_kappa_score(first, second)))
    assert project.labels[3] == "a"
    project.tell(3, "b")
    assert project.agreement()["conflicts"] == [{"id": 7, "answers": {"first": "b", "second": "a"}}]


def test_every_trust_command(tmp_path):
    wells = [f"{'AB'[at % 2]}{at % 12 + 1:02}" for at in range(1500)]
    pl.DataFrame(X).with_columns(well=pl.Series(wells)).write_csv(tmp_path / "t.csv")
    names = np.array(["<b>a</b>", "$b^$", "c"])
    answer(Project(tmp_path / "t.csv", tmp_path / "p"), names[Y], 30)
    drawn = rows_of(run("audit", "p", "-n", 50, cwd=tmp_path).stdout)
    (tmp_path / "a.csv").write_text(
        "id,label\n" + "".join(f"{r['id']},{names[Y[int(r['id'])]]}\n" for r in drawn)
    )
    run("tell", "p", "a.csv", "--who", "second", cwd=tmp_path)
    assert "from 50 audited items" in run("accuracy", "p", cwd=tmp_path).stdout
    assert (
        json.loads(run("status", "p", "--json", cwd=tmp_path).stdout)["accuracy"]["answers"] == 50
    )
    assert len(rows_of(run("doubtful", "p", "-n", 4, cwd=tmp_path).stdout)) == 4
    assert "No item has two" in run("agreement", "p", cwd=tmp_path).stdout
    counts = rows_of(run("counts", "p", "--by", "well", "--plot", "heat.png", cwd=tmp_path).stdout)
    assert sum(int(row["count"]) for row in counts) == 1500
    assert (tmp_path / "heat.png").read_bytes().startswith(b"\x89PNG")
    run("export", "p", "-o", "all.parquet", "--columns", "--probabilities", "--who", cwd=tmp_path)
    table = pl.read_parquet(tmp_path / "all.parquet")
    assert (table["who"].count(), table["well"].to_list()) == (50, wells)
    np.testing.assert_allclose(
        table.select(pl.selectors.starts_with("p(")).sum_horizontal(), 1, atol=1e-4
    )
    run("report", "p", cwd=tmp_path)
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;b&gt;a&lt;/b&gt;" in html
    assert "<b>" not in html
    assert html.count('src="') == html.count('src="data:') == 2
    run("audit", "p", "--release", cwd=tmp_path)
    assert "Stale" in run("status", "p", cwd=tmp_path).stdout


@pytest.mark.parametrize("count", range(1, 12))
def test_an_audit_that_is_all_wrong_still_has_an_interval(count):
    weights, doubts = np.random.default_rng(count).random((2, count))
    low, high = error_rate(np.ones(count, bool), 1 + 50 * weights, doubts, 0.4).interval
    assert low < 0.8 and high == 1
