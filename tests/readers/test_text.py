import numpy as np
import pandas as pd
import pytest
from helpers import answer

from askless import AsklessError, Project
from askless.features import text
from askless.features.pretrained import ModelFiles
from askless.readers import open_source

PLAIN = {"text_model": "none"}
WORDS = {"food": "bread soup apple cheese rice", "road": "truck wheel brake petrol lane"}


def make_texts(count=120):
    rng, labels = np.random.default_rng(0), [list(WORDS)[at % 2] for at in range(count)]
    filler = ["the", "a", "some", "with", "and", "very"]
    return [" ".join(rng.choice(WORDS[label].split() * 2 + filler, 7)) for label in labels], labels


def test_a_list_of_texts_with_no_download(tmp_path):
    texts, labels = make_texts()
    with Project(texts, tmp_path / "p", **PLAIN) as project:
        answer(project, labels, 12)
    project = Project.open(tmp_path / "p")
    assert np.mean(project.predict() == labels) > 0.95
    assert list(project.predict(["soups and cheeses", "trucks braking"])) == ["food", "road"]


def test_text_beside_other_columns():
    texts, labels = make_texts()
    project = Project(pd.DataFrame({"note": texts, "x": np.arange(120) % 7}), **PLAIN)
    answer(project, labels, 25)
    assert project.reading["kinds"] == {"text": ["note"], "numbers": ["x"]}
    assert np.mean(project.predict() == labels) > 0.9


def test_a_folder_of_text_files_in_any_encoding(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "1.txt").write_bytes("größer als\r\n  sonst".encode("utf-16"))
    (tmp_path / "2.txt").write_text("smaller than ever")
    (tmp_path / "3.txt").write_bytes(bytes(range(256)) * 9)
    project = Project(tmp_path, **PLAIN)
    assert sorted(project.ask(9)) == ["2.txt", "a/1.txt"]
    assert project.show("a/1.txt")["fields"][0]["value"] == "größer als\n  sonst"
    assert "3.txt" in project.reading["notes"][0]


@pytest.mark.parametrize("options", [PLAIN, {}])
def test_copies_of_a_text_are_asked_last(options, tmp_path):
    texts = ["red apple", "blue car", "green tree"] * 5
    project = Project(texts, **options)
    assert len({texts[item] for item in answer(project, texts, 3)}) == 3
    project.export(tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == 15


@pytest.mark.parametrize("options", [PLAIN, {}])
def test_blank_text_gets_no_confident_class(options, write):
    table = write('id,text\n1,red apple\n2,blue car\n3,\n4,"  "\n5,green apple\n')
    yes = Project(table, labels={1: "yes", 2: "no"}, **options).predict_proba()[:, 0]
    assert yes[4] > 0.5 == yes[2] == yes[3]


def test_sentence_embeddings_are_used_once_installed_and_know_meaning():
    texts = ["my card was stolen", "how do I send money abroad", "a thief took my visa"]
    project = Project([*texts, "international wire transfer"], labels={0: "theft", 1: "transfer"})
    assert project.reading["models"] == [text.USUAL_MODEL]
    assert list(project.predict()[2:]) == ["theft", "transfer"]


def test_a_text_model_that_is_not_there_is_named(tmp_path):
    with pytest.raises(AsklessError, match='text_model="none"'):
        Project(["a b", "c d"], text_model=str(tmp_path))


def test_a_model_is_pinned_and_pools_as_its_files_say(tmp_path):
    texts, folder = ["my card was stolen", "how do I send money"], tmp_path / "model"
    usual = Project(texts)._open.items.transform.encoders[-1]
    assert len(usual.version) == 40
    files = ModelFiles(usual.model, usual.version, "text")
    (folder / "1_Pooling").mkdir(parents=True)
    for path in ("tokenizer.json", "onnx/model.onnx"):
        (folder / path.removeprefix("onnx/")).symlink_to(files.find(path))
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    project = Project(texts, tmp_path / "p", text_model=folder, labels={0: "a", 1: "b"})
    own, source = project._open.items.transform.encoders[-1], open_source(texts)
    assert own.pooling == "cls" and not np.allclose(own(source), usual(source), atol=0.01)
    (folder / "1_Pooling" / "config.json").write_text("{}")
    with pytest.raises(AsklessError, match="has changed since it was first used"):
        project.predict(texts)


def test_blank_texts_are_counted(write):
    project = Project(write('id,text\n1,red apple\n2,\n3,"  "\n'), text_model="none")
    assert "The text is blank in 2 items, which askless keeps." in project.reading["notes"]
