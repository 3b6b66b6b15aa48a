"""The files of Label Studio, doccano, Prodigy and Hugging Face's datasets."""

import io
import json

import polars as pl
import pytest
from helpers import write_cells

from askless import AsklessError, Project

TEXTS = {"007": "a fine film", "7": "a dull film", "8": "not yet seen", "9": "too long by half"}


@pytest.fixture
def start(tmp_path):
    pl.DataFrame({"id": TEXTS.keys(), "text": TEXTS.values()}).write_csv(tmp_path / "texts.csv")
    return lambda **options: Project(tmp_path / "texts.csv", text_model="none", **options)


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.mark.parametrize(
    ("tool", "ending"),
    [
        ("label-studio", "json"),
        ("doccano", "jsonl"),
        ("prodigy", "jsonl"),
        ("hugging-face", "parquet"),
    ],
)
def test_answers_go_out_and_come_back(tool, ending, start, tmp_path):
    first, second = start(labels={"007": "pos", "7": "neg"}), start()
    first.export_answers(tmp_path / f"out.{ending}", tool)
    second.tell_all(tmp_path / f"out.{ending}")
    assert second.labels == first.labels


def test_label_studios_second_control_and_people_who_differ(start, write):
    def annotation(**controls):
        chosen = controls.items()
        return {"result": [{"from_name": name, "value": {"choices": [c]}} for name, c in chosen]}

    tasks = [
        # Its import of a CSV file turns 007 into 7.
        {
            "data": {"id": 7, "text": TEXTS["007"]},
            "annotations": [annotation(tone="pos", sure="y")],
        },
        {
            "data": {"id": 8, "text": TEXTS["8"]},
            "annotations": [annotation(tone="pos"), annotation(tone="neg")],
        },
    ]
    file, project = write(json.dumps(tasks), "tasks.json"), start(classes=["pos", "neg"])
    assert project.tell_all(file).passed_over == {"people gave different answers": 2}
    assert project.labels == {"007": "pos"}
    with pytest.raises(AsklessError, match="choices from sure, tone"):
        start().tell_all(file)


@pytest.mark.parametrize("own", [{"annotator": 1, "annotation_id": 4}, {"Comments": []}])
def test_a_tools_own_ids_are_not_taken_for_the_items(own, start, write):
    project = start()
    project.tell_all(
        write(json.dumps([{"id": 8, "text": TEXTS["9"], "label": "neg"} | own]), "a.json")
    )
    assert project.labels == {"9": "neg"}


def test_older_doccano_and_a_control_of_another_name(start, write):
    project, tool = start(), {"annotator": 1, "annotation_id": 4}
    project.tell_all(write(lines([{"id": 8, "data": TEXTS["9"], "label": ["neg"]}]), "a.jsonl"))
    task = {"id": 1, "text": TEXTS["8"], "label": None, "tone": "pos"} | tool
    project.tell_all(write(json.dumps([task]), "a.json"))
    assert project.labels == {"9": "neg", "8": "pos"}


def test_a_label_studio_task_has_its_pictures_address(tmp_path):
    write_cells(tmp_path / "my cells", 4)
    project = Project(tmp_path / "my cells", labels={"001.png": "long"})
    project.export_answers(tmp_path / "tasks.json", "label-studio")
    (task,) = json.loads((tmp_path / "tasks.json").read_text())
    assert task["data"]["image_url"] == "/data/local-files/?d=my%20cells/001.png"


def test_only_what_was_accepted_in_prodigy_is_an_answer(start, write):
    verdicts = zip(TEXTS.values(), ["accept", "reject", "ignore", "accept"], strict=True)
    records = [
        {"text": text, "label": "pos", "answer": answer, "_input_hash": at, "_task_hash": -at}
        for at, (text, answer) in enumerate(verdicts)
    ]
    file, project = write(lines(records), "db.jsonl"), start()
    project.tell_all(file)
    assert project.labels == {"007": "pos", "9": "pos"}
    fresh = Project(file, label_column="label", text_model="none")
    assert (fresh.labels, fresh.reading["features"]) == ({0: "pos", 3: "pos"}, ["text"])


@pytest.mark.parametrize("kind", ["parquet", "save_to_disk"])
def test_a_hugging_face_dataset_has_its_pictures_and_its_class_names(kind, tmp_path):
    truth = write_cells(tmp_path / "cells", 20)
    pictures = [{"bytes": (tmp_path / "cells" / name).read_bytes(), "path": None} for name in truth]
    table = pl.DataFrame({"image": pictures, "label": [0, 1] * 3 + [-1] * 14})
    names = {"names": ["round", "long"], "_type": "ClassLabel"}
    about = {"features": {"image": {"_type": "Image"}, "label": names}}
    (data := tmp_path / "data").mkdir()
    if kind == "parquet":
        table.write_parquet(
            data / "train.parquet", metadata={"huggingface": json.dumps({"info": about})}
        )
    else:
        table.write_ipc_stream(stream := io.BytesIO())
        (data / "data-00000-of-00001.arrow").write_bytes(stream.getvalue())
        (data / "dataset_info.json").write_text(json.dumps(about))
    Project(data, tmp_path / "p", label_column="label").close()
    project = Project.open(tmp_path / "p")
    assert project.predict().tolist() == list(truth.values())
    assert project.show(7)["picture"]["pixels"].shape[2] == 3
    assert project.sheet([7]).columns == ["id", "image", "label"]


def test_columns_that_are_only_in_the_names_of_folders_are_read(tmp_path):
    table = pl.DataFrame({"x": [1.0, 2.0, 3.0], "plate": ["a b", "a b", "c"]})
    for (plate,), part in table.group_by("plate"):
        (folder := tmp_path / "data" / f"plate={plate.replace(' ', '%20')}").mkdir(parents=True)
        part.drop("plate").write_parquet(folder / "part-0.parquet")
    Project(tmp_path / "data", tmp_path / "p").close()
    assert Project.open(tmp_path / "p").cells([0, 1, 2]).equals(table)
