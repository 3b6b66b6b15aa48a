import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from helpers import blobs, run

from askless import Project
from askless.web import reservations

TABLE = "x,y\n0,0\n1,1\n8,8\n9,9\n"


def test_every_address_needs_the_token_and_a_loopback_name(serve, write):
    server = serve("label", write(TABLE))
    root, query = server.url.split("?")
    assert root.startswith("http://127.0.0.1:")
    with httpx.Client(trust_env=False) as client:
        for path in ("", "static/page.js", "api/step", "docs", "?token=wrong", "?token=é"):
            assert client.get(root + path).status_code == 401
        assert client.post(root + "api/step", json={"page": "p", "do": "look"}).status_code == 401
        for host, status in [("localhost:9", 200), ("[::1]", 200), ("localhost.example.org", 403)]:
            assert client.get(server.url, headers={"Host": host}).status_code == status
        assert client.post(f"{root}api/step?{query}", content=b" " * 300_000).status_code == 413


def test_two_projects_at_once_and_a_taken_port(serve, write):
    files = [write(TABLE, name) for name in ("a.csv", "b.csv", "c.csv")]
    servers = [serve("label", file, port=None) for file in files[:2]]
    for server, label in zip(servers, "ab", strict=True):
        step = {"page": "p", "do": "answer", "item": "1", "label": label}
        httpx.post(server.url.replace("/?", "/api/step?"), json=step, trust_env=False)
    assert [Project.open(f"{file}.askless").labels for file in files[:2]] == [{1: "a"}, {1: "b"}]
    clash = run("label", files[2], "--port", servers[0].port, "--no-browser", ok=False)
    assert f"Port {servers[0].port} is not free" in clash.stderr
    assert not files[2].with_suffix(".csv.askless").exists()


@pytest.mark.parametrize("overlap", [0, 0.3])
def test_eight_people_at_once(overlap, serve, tmp_path):
    X, y = blobs(400)
    project = Project(X, tmp_path / "p")
    address = serve("label", project.path, "--overlap", overlap).url.replace("/?", "/api/step?")

    def person(number):
        who, answered = f"person {number}", []
        with httpx.Client(trust_env=False, timeout=60) as client:

            def send(**step):
                reply = client.post(address, json={"page": who, "who": who, **step})
                return [card["id"] for card in reply.raise_for_status().json()["reserved"]]

            queue = send(do="look", wants=3)
            for _ in range(15):
                answered.append(item := queue.pop(0))
                step = {
                    "do": "answer",
                    "item": item,
                    "label": str(y[int(item)]),
                    "key": f"{who} {item}",
                }
                send(**step, holds=queue)  # As if the reply had been lost.
                queue += send(**step, holds=queue, wants=1)
        return answered

    with ThreadPoolExecutor(8) as threads:
        answered = Counter(int(item) for items in threads.map(person, range(8)) for item in items)
    twice = [item for item, count in answered.items() if count == 2]
    assert project.labels == {item: y[item] for item in answered}
    assert (bool(twice), len(answered) + len(twice)) == (overlap > 0, 120)
    assert sum(pair["items"] for pair in project.agreement()["pairs"]) == len(twice)
    with closing(sqlite3.connect(project.path / "project.sqlite")) as store:
        assert store.execute("SELECT count(row) FROM entries").fetchone() == (120,)


def test_an_abandoned_item_returns_to_the_pool(monkeypatch):
    def first_free(held):
        return [next(item for item in "abc" if item not in held)]

    table = reservations.Reservations()
    assert table.reserve("one", [], first_free) == (["a"], [])
    monkeypatch.setattr(reservations, "SECONDS_HELD", -1)
    assert table.reserve("two", [], first_free) == (["b"], [])
    monkeypatch.undo()
    assert table.reserve("three", [], first_free) == (["b"], [])
    assert table.reserve("two", ["b"], first_free) == (["c"], ["b"])


def test_another_host_still_needs_the_token_and_serves_only_the_projects_items(serve, write):
    secret = write("secret", "secret.png")
    server = serve("label", write(TABLE), "--host", "127.0.0.2")
    root, query = server.url.split("?")
    assert root.startswith("http://127.0.0.2:")
    with httpx.Client(trust_env=False) as client:
        assert client.get(f"{root}api/item?id=1").status_code == 401
        assert client.get(f"{root}api/item?id=1&{query}").json()["id"] == "1"
        assert client.get(server.url, headers={"Host": "example.org"}).status_code == 403
        assert client.get(f"{root}api/item?id={secret}&{query}").status_code == 400
        assert client.get(f"{root}static/%2e%2e/app.py?{query}").status_code == 404
