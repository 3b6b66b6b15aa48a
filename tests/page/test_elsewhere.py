"""The page in Firefox, behind a real proxy, and from another machine's network."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing

import httpx
import pytest
from firefox import ENTER, Firefox, until
from playwright.sync_api import expect
from serving import go, press, seen, settle, tiles

from askless.web.proxies import proxy_url_for

NGINX = """
daemon off; master_process off; pid {folder}/pid; events {{}}
http {{
  access_log off; client_body_temp_path {folder}; proxy_temp_path {folder};
  fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{
    listen 127.0.0.1:{port};
    location /user/ann/proxy/ {{ proxy_pass http://127.0.0.1:{inner}{strips}; proxy_set_header Host $http_host; }}
  }}
}}
"""


def installed(*names):
    places = os.environ["PATH"] + os.pathsep + "/usr/sbin"
    found = next(filter(None, (shutil.which(name, path=places) for name in names)), None)
    return found or pytest.skip(f"{names[0]} is not installed.")


def label_and_look_around(page, project):
    item = press(page, "2")
    assert project.labels[item] == project.classes[1]
    go(page, "Grid")
    seen(page)
    shown = tiles(page)
    page.keyboard.press("Enter")
    settle(page)
    assert set(shown) < set(project.labels)
    page.keyboard.press("Alt+h")
    expect(page.locator(".status strong")).to_have_text(f"{len(project.labels)} items")


def test_in_firefox(cells, tmp_path):
    ready = "body:not(.waiting):not(.saving):not(.unseen)"
    program = installed("firefox", "firefox-esr")
    with cells[0] as project, closing(Firefox(program, tmp_path / "profile")) as firefox:

        def visit(view, shown):
            firefox.run(f"location.hash = '{view}'")
            return firefox.wait_for(f"{ready} #view.{view.partition('?')[0].lower()} {shown}")

        firefox.open(project.label() + "#Label")
        (item,) = firefox.wait_for(f"{ready} #item-title[data-id]")
        firefox.press("2")
        until(lambda: item in project.labels)
        assert project.labels[item] == "long"
        shown = visit("Grid", ".tile")
        firefox.press(ENTER)
        until(lambda: set(shown) < set(project.labels))
        assert set(visit("Find?by=expert", ".tile")) <= set(project.labels)
        status = "return document.querySelector('.status strong').textContent"
        until(lambda: firefox.run(status) == f"{len(project.labels)} items")
        for view, shown in (("Classes", ".tile"), ("Overview", ".map"), ("Trust", "h2")):
            visit(view, shown)
        visit("Data", "> *")
        assert firefox.errors() == []
        firefox.run("dispatchEvent(new ErrorEvent('error', {message: 'noticed'}))")
        assert firefox.errors() == ["noticed"]


@pytest.mark.parametrize("strips", ["/", ""])
def test_behind_a_proxy_with_a_prefix_and_a_name_of_its_own(strips, visit, cells, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    project, outer = cells[0], f"http://hub.localhost:{port}/user/ann/proxy/"
    url = project.label(proxy_url=outer)
    inner = (project.path / "port").read_text()
    (file := tmp_path / "nginx.conf").write_text(
        NGINX.format(folder=tmp_path, port=port, inner=inner, strips=strips)
    )
    proxy = subprocess.Popen([installed("nginx"), "-c", file, "-e", "stderr"])
    try:
        while not (tmp_path / "pid").exists() and proxy.poll() is None:
            time.sleep(0.02)
        assert url.startswith(outer)
        label_and_look_around(visit(Address(f"{url}#Label")), project)
        direct = url.replace("hub.localhost", "127.0.0.1")
        with httpx.Client(trust_env=False) as client:
            assert client.get(direct.partition("?")[0]).status_code == 401
            assert client.get(direct, headers={"Host": "other.example"}).status_code == 403
    finally:
        proxy.terminate()
        proxy.wait()
        project.close()


class Address:
    def __init__(self, url):
        self.url = url


def test_the_address_that_code_server_and_jupyterhub_give(monkeypatch):
    monkeypatch.delenv("VSCODE_PROXY_URI", raising=False)
    monkeypatch.setenv("JUPYTERHUB_PUBLIC_URL", "https://hub.example/user/ann/")
    assert proxy_url_for(81, None) == "https://hub.example/user/ann/proxy/81/"
    monkeypatch.setenv("VSCODE_PROXY_URI", "https://code.example/proxy/{{port}}")
    assert proxy_url_for(81, None) == "https://code.example/proxy/81/"


def test_from_a_second_network_namespace(project):
    """Both ends are namespaces of the test's own, joined by a pair of virtual cables."""
    ip, ends = installed("ip"), [f"askless{os.getpid()}{end}" for end in "ab"]
    if subprocess.run([ip, "netns", "add", ends[0]], capture_output=True).returncode:
        pytest.skip("Network namespaces can't be made here.")
    server = None
    try:
        lines = [
            f"netns add {ends[1]}",
            f"link add name a netns {ends[0]} type veth peer name b netns {ends[1]}",
        ]
        for at, (end, link) in enumerate(zip(ends, "ab", strict=True), 1):
            lines += [
                f"-n {end} addr add 10.77.0.{at}/30 dev {link}",
                f"-n {end} link set dev {link} up",
            ]
        for line in lines:
            subprocess.run([ip, *line.split()], check=True)
        here, there = ([ip, "netns", "exec", end, sys.executable] for end in ends)
        command = [
            *here,
            "-m",
            "askless",
            "label",
            project.path,
            "--host",
            "10.77.0.1",
            "--no-browser",
        ]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        step = server.stdout.readline().strip().replace("/?", "/api/step?")
        code = f"""
import httpx
answer = dict(page="p", do="answer", item="3", label="dog", who="Ann")
for url in ({step.partition("?")[0]!r}, {step!r}):
    print(httpx.post(url, json=answer, trust_env=False, timeout=30).status_code)
"""
        done = subprocess.run([*there, "-c", code], capture_output=True, text=True, timeout=60)
        assert done.stdout.split() == ["401", "200"] and project.labels == {3: "dog"}
    finally:
        if server:
            server.terminate()
            server.communicate()
        for end in ends:
            subprocess.run([ip, "netns", "delete", end])
