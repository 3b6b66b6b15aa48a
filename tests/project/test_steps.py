"""Every step has an owner, is named when it is undone, and can be put back."""

import subprocess
import sys

import pytest
from helpers import below, blobs, is_disputed, run, write_table

from askless import AsklessError, Project
from askless.project.asking import awaiting_second_opinion

X, Y = blobs(60)


@pytest.fixture
def project(tmp_path):
    data = write_table(tmp_path / "t.csv", X)
    with Project(data, tmp_path / "p", labels={0: "cat", 1: "dog"}) as project:
        yield project


def state_of(project):
    return project.history(), project.classes, project.skipped, project.to_audit, project.ask(3)


STEPS = {
    "Ann's answer dog for item 5": lambda p, _: p.tell(5, "dog", who="Ann"),
    "Ann's import of 2 answers from a.csv": lambda p, write: p.tell_all(
        write("id,label\n5,cat\n6,dog\n", "a.csv"), who="Ann"
    ),
    "Ann's skip of item 5": lambda p, _: p.skip(5, who="Ann"),
    "Ann's new class bird": lambda p, _: p.add_class("bird", who="Ann"),
    "Ann's renaming of cat to lynx": lambda p, _: p.rename("cat", "lynx", who="Ann"),
    "Ann's deletion of the class cat": lambda p, _: p.remove_class("cat", who="Ann"),
    "Ann's audit of 10 items": lambda p, _: p.audit(10, who="Ann"),
    "Ann's addition of 4 items": lambda p, _: p.add(X[:4] + 1, who="Ann"),
}


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_its_owners_to_undo_and_redo(name, project, write):
    before = state_of(project)
    STEPS[name](project, write)
    after = state_of(project)
    with pytest.raises(AsklessError, match="nothing of Bo's to undo"):
        project.undo(who="Bo")
    assert str(project.undo(who="Ann")).startswith(name)
    assert state_of(project) == before
    with pytest.raises(AsklessError, match="nothing of Bo's to redo"):
        project.redo(who="Bo")
    with Project.open(project.path) as reopened:
        assert str(reopened.redo()).startswith(name)
    assert state_of(project) == after


def test_undo_takes_the_latest_step_though_it_added_items(project, tmp_path):
    project.tell(5, "cat")
    more = write_table(tmp_path / "more.csv", X[:4] + 1, ["dog"] * 4)
    run("add", project.path, more, "--label", "label")
    said = run("undo", project.path).stderr
    assert "addition of 4 items from more.csv, with 4 answers" in said
    assert (project.progress()["items"], project.labels[5]) == (60, "cat")
    assert "Put back the addition" in run("redo", project.path).stderr
    assert len(project.labels) == 7


def test_a_step_that_another_persons_rests_on_is_kept(project):
    project.add(X[:4] + 1, who="Ann")
    project.tell(62, "cat", who="Bo")
    with pytest.raises(AsklessError, match="a later step of Bo's rests on it"):
        project.undo(who="Ann")
    assert project.labels[62] == "cat"


def test_a_new_step_ends_what_its_owner_can_redo(project):
    project.tell(5, "cat", who="Ann"), project.undo(who="Ann")
    project.tell(6, "cat", who="Bo")
    assert project.redo(who="Ann").item == 5
    project.undo(who="Ann"), project.tell(7, "dog", who="Ann")
    with pytest.raises(AsklessError, match="nothing of Ann's to redo"):
        project.redo(who="Ann")


@pytest.mark.parametrize(
    "step",
    [
        lambda project: project.remove_class("cat", who="Ann"),
        lambda project: project.rename("cat", "dog", who="Ann"),
        lambda project: project.tell(5, "dog"),
    ],
)
def test_a_redo_never_changes_someone_elses_later_answer(step, project):
    step(project), project.undo()
    project.tell(5, "cat", who="Bo")
    with pytest.raises(AsklessError, match="would change Bo's later answers"):
        project.redo()


def test_a_blank_name_undoes_nothing(project):
    project.tell(5, "cat", who="Ann")
    assert "blank" in run("undo", project.path, "--who", "", ok=False).stderr


def test_a_repeated_undo_or_redo_happens_once(project):
    project.tell(5, "cat"), project.tell(6, "cat")
    assert project.undo(key="u") == project.undo(key="u")
    assert 5 in project.labels
    project.undo()
    assert project.redo(key="r") == project.redo(key="r")
    assert 6 not in project.labels


def test_another_persons_file_opens_conflicts_and_replaces_nothing(project, write):
    project.tell_all({5: "cat", 6: "cat", 7: "cat"}, who="Ann")
    file = write("id,label\n5,dog\n6,cat\n8,dog\n9,\n", "bo.csv")
    told = project.tell_all(file, who="Bo")
    assert (told.new, told.changed, told.conflicts, told.agreed) == (1, 0, [5], 1)
    assert sum(told.passed_over.values()) == 1
    again = run("tell", project.path, file, "--who", "Bo").stderr
    assert "Saved 0 new answers" in again and "Passed over 3" in again
    assert (project.labels[5], is_disputed(project, 5)) == ("cat", True)
    project.tell(5, "dog", who="Cy")
    assert (project.labels[5], is_disputed(project, 5)) == ("dog", False)


@pytest.mark.parametrize("who", [None, "Ann"])
def test_an_answer_with_no_name_or_its_givers_corrects(who, project):
    project.tell(5, "cat", who="Ann")
    assert project.tell_all({5: "dog"}, who=who).changed == 1
    assert (project.labels[5], is_disputed(project, 5)) == ("dog", False)


def test_a_second_opinion_stands_once_the_first_answer_is_undone(project):
    project.tell(5, "cat", who="Ann"), project.tell(5, "dog", who="Bo")
    project.undo(who="Ann")
    assert (project.labels[5], project.history()[-1]["who"]) == ("dog", "Bo")


def test_a_skipped_second_opinion_stays_away_from_that_person_alone(project):
    project.tell(5, "cat", who="Ann")
    project.skip(5, who="Bo")
    assert below(project, awaiting_second_opinion, "Bo", 1) == []
    assert below(project, awaiting_second_opinion, "Cy", 1) == [5]


def test_an_answer_says_who_or_what_gave_it(project, write):
    project.tell(5, "cat", who="Ann"), project.tell_all(write("id,label\n6,dog\n", "a.csv"))
    found = [(each["who"], each["origin"]) for each in project.history()]
    assert found == [(None, "data"), (None, "data"), ("Ann", "expert"), (None, "file")]


def test_a_second_init_never_replaces_the_first(tmp_path):
    """The first is held up within its reading, as by a slow disk."""
    script = (
        "import sys, askless, askless.project.starting as s; fit = s.fit_items\n"
        "s.fit_items = lambda *a: (print(flush=True), input(), fit(*a))[2]\n"
        "askless.Project(sys.argv[1], sys.argv[2]).tell(3, 'first')"
    )
    data, pipe = write_table(tmp_path / "t.csv", X), subprocess.PIPE
    line = [sys.executable, "-c", script, data, tmp_path / "p"]
    with subprocess.Popen(line, stdin=pipe, stdout=pipe) as first:
        first.stdout.readline()
        with pytest.raises(AsklessError, match="Another askless is making"):
            Project(data, tmp_path / "p")
        first.communicate(b"\n")
    with pytest.raises(AsklessError, match="already a project"):
        Project(data, tmp_path / "p")
    assert Project.open(tmp_path / "p").labels == {3: "first"}
