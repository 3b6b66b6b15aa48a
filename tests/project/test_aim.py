import shutil

import numpy as np
import polars as pl
import pytest
from helpers import answer, blobs, rows_of, run, write_table

from askless import AsklessError, Model, Project
from askless.project.history.aims import Attempt
from askless.quality.aim.evidence import Evidence, evidence_needed

X, Y = blobs(1500, 4, spread=1.3)


def go_on(project, y=Y, batch=5, until=lambda: False):
    phases = []
    while not (project.advice().stop or until()):
        phases.append(project.progress()["aim"]["phase"])
        assert answer(project, y, batch, batch)
    return phases


@pytest.fixture(scope="module")
def saved_while_auditing(tmp_path_factory):
    with Project(X, tmp_path_factory.mktemp("aim") / "p") as project:
        project.aim(0.95)
        go_on(project, until=lambda: project.progress()["aim"]["phase"] == "audit")
        answer(project, Y, 4)
        return project.path


@pytest.fixture
def auditing(saved_while_auditing, tmp_path):
    """With a few answers of its audit given."""
    return Project.open(shutil.copytree(saved_while_auditing, tmp_path / "p"))


def test_it_teaches_audits_and_promises(tmp_path):
    project = Project(X, tmp_path / "p")
    assert (project.aim(0.95).stop, project.advice().left) == (False, None)
    answer(project, Y, 20, batch=5)
    assert project.advice().left > 20
    assert {"teach", "audit"} <= set(go_on(project))
    assert np.mean(project.predict() == Y) >= 0.95
    assert len(project.labels) < len(Y) / 2
    assert "at least 95% of all the labels" in Project.open(project.path).advice().reason
    assert project.progress()["aim"] == {
        "share": 0.95,
        "phase": "promised",
        "left": 0,
        "takes_most": False,
    }

    # Further answers can only mend labels, and a bundle has the model that was measured.
    before = project.predict(X)
    answer(project, Y, 10)
    project.export_model(tmp_path / "m.npz")
    assert project.advice().stop
    assert (
        list(Model.load(tmp_path / "m.npz").predict(X)) == list(project.predict(X)) == list(before)
    )
    assert not project.aim(0.999).stop
    assert project.aim(0.9).stop
    assert project.aim(None).aim is None


@pytest.mark.parametrize(("items", "allowed"), [(3000, 30), (3000, 300), (150, 5)])
def test_a_sample_that_is_looked_at_after_every_answer_seldom_promises_falsely(items, allowed):
    """The worst case: however many errors have been mended, one too many is left."""
    rng, false = np.random.default_rng(0), []
    for _ in range(300):
        errors = allowed + 1 + int(rng.integers(0, 4))
        bad = rng.permutation(items) < errors
        last = np.flatnonzero(np.cumsum(bad) <= errors - allowed - 1).max(initial=-1)
        mended = int(bad[: last + 1].sum())
        found = Evidence(
            bad[: last + 1], items, mended, allowed + 1 + mended, 0.3, evidence_needed(0)
        )
        false.append(found.is_enough)
    assert np.mean(false) < 0.06
    assert sum(np.exp(-evidence_needed(attempt)) for attempt in range(10_000)) < 0.05


def test_a_model_that_is_sure_and_wrong_gets_no_promise_until_it_is_right():
    X, y = blobs(500, spread=0.5)
    y = np.where(np.random.default_rng(0).random(500) < 0.15, (y + 1) % 3, y)
    first = np.flatnonzero(y == np.arange(500) % 3)[:40]
    project = Project(X, labels={int(row): y[row] for row in first})
    project.aim(0.9)
    assert project.progress()["aim"]["phase"] == "audit"
    go_on(project, y, batch=10)
    assert np.mean(project.predict() == y) >= 0.9


def test_only_the_audits_items_in_their_order_are_evidence(auditing):
    first, *others = auditing.ask(700)
    auditing.tell_all({item: Y[item] for item in others})
    assert f"until item {first} is answered" in auditing.advice().reason
    assert not auditing.advice().stop
    with pytest.raises(AsklessError, match="blind"):
        auditing.guess(first)
    assert first in auditing.ask(200)
    auditing.tell(first, Y[first])
    assert auditing.advice().stop


def test_skipped_items_count_as_wrong(auditing, tmp_path):
    for item in auditing.ask(76):
        auditing.skip(item)
    assert not auditing.advice().stop
    assert "76 items are skipped" in auditing.advice().reason
    auditing.unskip()
    go_on(auditing)
    auditing.skip(skipped := auditing.ask()[0])
    go_on(auditing)
    auditing.export(tmp_path / "o.csv")
    assert pl.read_csv(tmp_path / "o.csv").filter(~pl.col("promised"))["id"].to_list() == [skipped]


def test_corrections_and_renaming_leave_an_attempt_alone(auditing):
    before, next_ones = auditing.predict(X), auditing.ask(5)
    first = next(iter(auditing.labels))
    auditing.tell(first, (Y[first] + 1) % 3)
    auditing.undo(), auditing.undo(), auditing.redo()
    auditing.rename(0, 7)
    assert auditing.ask(5) == Project.open(auditing.path).ask(5) == next_ones
    assert list(auditing.predict(X)) == list(np.where(before == 0, 7, before))


@pytest.mark.parametrize("change", ["merge", "remove", "add", "undo"])
def test_a_change_of_model_or_items_withdraws_the_promise(auditing, change, tmp_path):
    go_on(auditing)
    {
        "merge": lambda: auditing.rename(0, 1),
        "remove": lambda: auditing.remove_class(0),
        "add": lambda: auditing.add(blobs(1800, 4, spread=1.3)[0][1500:]),
        "undo": lambda: auditing.undo(of=auditing._open.log.standing[3].number),
    }[change]()
    assert not auditing.advice().stop
    assert auditing.progress()["aim"]["phase"] != "promised"
    auditing.export(tmp_path / "o.csv")
    assert not pl.read_csv(tmp_path / "o.csv")["promised"].any()
    auditing.redo() if change == "undo" else auditing.undo()
    assert auditing.advice().stop


@pytest.mark.parametrize("is_released", [False, True])
def test_an_audit_that_rules_the_aim_out_withdraws_the_promise(auditing, is_released, tmp_path):
    go_on(auditing)
    split = np.where((Y == 0) & (X[:, 0] > np.median(X[Y == 0, 0])), 3, Y)
    auditing.tell_all({item: split[item] for item in auditing.audit(200)})
    if is_released:
        auditing.release_audit()
    for project in (auditing, Project.open(auditing.path)):
        assert not project.advice().stop and project.progress()["aim"]["phase"] != "promised"
        assert "withdrawn, as an audit showed that at most" in project.advice().reason
    auditing.export(tmp_path / "o.csv")
    assert not pl.read_csv(tmp_path / "o.csv")["promised"].any()
    auditing.tell_all({item: split[item] for item in auditing.labels})
    go_on(auditing, split, batch=20)
    assert np.mean(auditing.predict() == split) >= 0.95
    assert "withdrawn" not in auditing.advice().reason


def test_more_mends_than_the_promise_allowed_for_withdraw_it(auditing):
    go_on(auditing)
    others = [item for item in np.flatnonzero(Y == 0).tolist() if item not in auditing.labels]
    auditing.tell_all(dict.fromkeys(others[:10], 3))
    assert auditing.advice().stop
    auditing.tell_all(dict.fromkeys(others[10:200], 3))
    assert "withdrawn, as later answers found more errors" in auditing.advice().reason


def test_open_conflicts_count_as_wrong(auditing):
    go_on(auditing)
    disputed = list(auditing.labels)[:76]
    auditing.tell_all({item: (Y[item] + 1) % 3 for item in disputed}, who="Bo")
    assert not auditing.advice().stop and auditing.progress()["aim"]["phase"] == "blocked"
    assert "76 conflicts are open" in auditing.advice().reason
    auditing.tell_all({item: Y[item] for item in disputed})
    assert auditing.advice().stop


def test_answers_to_a_frozen_model_are_doubted_and_reported_as_what_they_are(auditing, tmp_path):
    taught, surest = auditing.status()["taught"], auditing.predict_proba().max(axis=1).argsort()
    slips = [item for item in surest.tolist() if item not in auditing.labels][-3:]
    auditing.tell_all({item: (Y[item] + 1) % 3 for item in slips})
    assert {each["id"] for each in auditing.doubtful(3)} == set(slips)
    auditing.report(tmp_path / "report.html")
    said, later = (tmp_path / "report.html").read_text(), len(auditing.labels) - taught
    assert later >= 7 and f"s {taught} answers" in said and f"gave {later} more answers" in said


def test_it_says_early_when_it_would_take_most_of_the_pool():
    X, y = blobs(600, spread=5)
    (project := Project(X)).aim(0.99)
    answer(project, y, 20, batch=5)
    assert "most items yourself" in project.advice().reason


def test_a_tiny_pool_and_an_aim_of_everything():
    (project := Project(X[:8])).aim(1)
    go_on(project, batch=1)
    assert (len(project.labels), project.progress()["aim"]["phase"]) == (8, "promised")


@pytest.mark.parametrize("share", [0, 95, -1, float("nan"), "high", True])
def test_a_bad_aim_is_refused(share):
    with pytest.raises(AsklessError, match=r"such as 0\.95"):
        Project(X[:20]).aim(share)


def test_the_samples_order_is_even_and_never_changes():
    firsts = [Attempt(0, 0, 0, digest, known={3}).sample(10, 1)[0] for digest in range(1800)]
    assert np.bincount(firsts)[3] == 0
    assert np.delete(np.bincount(firsts), 3) == pytest.approx(200, abs=45)
    assert Attempt(0, 0, 0, 1).sample(1000, 4).tolist() == [362, 87, 488, 428]


def test_from_the_command_line(tmp_path):
    X, y = blobs(400)
    run("init", write_table(tmp_path / "t.csv", X), cwd=tmp_path)
    assert "such as 0.95" in run("aim", "t.csv", "95", cwd=tmp_path, ok=False).stderr
    said = run("aim", "t.csv", "90%", cwd=tmp_path).stderr
    for _ in range(5):
        if "You can stop" in said:
            break
        ids = [row["id"] for row in rows_of(run("ask", "t.csv", "-n", 40, cwd=tmp_path).stdout)]
        (tmp_path / "a.csv").write_text("id,label\n" + "".join(f"{i},{y[int(i)]}\n" for i in ids))
        said = run("tell", "t.csv", "a.csv", cwd=tmp_path).stderr
    assert "at least 90% of all the labels" in run("status", "t.csv", cwd=tmp_path).stdout
    run("export", "t.csv", "-o", "o.csv", cwd=tmp_path)
    assert pl.read_csv(tmp_path / "o.csv").columns[-2:] == ["promised", "predicted"]
