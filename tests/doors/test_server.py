import httpx
from helpers import run

from askless import Project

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
        assert client.post(f"{root}api/step?{query}", content=b" " * 70_000).status_code == 413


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
