"""Who is answered, what a request may name, and what is left behind."""

import http.client
import json
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit

import psutil
import pytest

from tests.app.support import running
from tests.support import EXAMPLES

BEETLES = (EXAMPLES / "beetles.csv").read_bytes()


def send(server, path, body=None, **headers):
    """As the page would, but for these headers. A path is taken from the secret on, unless it starts with a slash."""
    address = urlsplit(server.address)
    usual = {} if body is None else {"Origin": f"http://{address.netloc}", "Content-Type": "application/json"}
    headers = {name.replace("_", "-"): it for name, it in (usual | headers).items() if it is not None}
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    path = path if path.startswith("/") else f"/{address.path.split('/')[1]}/{path}"
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def upload(server, name="beetles.csv"):
    return json.loads(send(server, f"open?name={quote(name)}", BEETLES).text)["go"]


def until(happened):
    deadline = time.monotonic() + 60
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_listens_on_loopback_alone_and_opens_the_address_that_it_prints(server):
    process = psutil.Process(server.process.pid)
    connections = getattr(process, "net_connections", None) or process.connections
    assert [it.laddr.ip for it in connections() if it.status == "LISTEN"] == ["127.0.0.1"]
    until(lambda: (server.scratch / "opened").exists() and (server.scratch / "opened").read_text() == server.address)


def test_only_its_own_host_name_with_the_secret_is_answered(server):
    study, address = upload(server), urlsplit(server.address)
    assert send(server, study).status == 200
    for path in ("/", f"/{study}", f"{address.path[:-2]}/{study}", "/%E9%8D%B5/", "/page.js"):
        assert send(server, path).status == 403
    for host in (f"other.example:{address.port}", "127.0.0.1", f"127.0.0.1.other.example:{address.port}"):
        assert send(server, study, Host=host).status == 403


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1", "null", None])
def test_a_post_must_come_from_the_page(server, origin):
    assert send(server, "open?name=planted.csv", BEETLES, Origin=origin).status == 403
    assert not list(server.scratch.rglob("planted.csv"))


def test_another_sites_page_can_neither_read_nor_post_nor_frame_even_with_the_secret(server, browser, tmp_path):
    study = server.address + upload(server)
    (tmp_path / "index.html").write_text(f'<iframe src="{study}"></iframe>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever).start()
        page = browser.new_page()
        try:
            page.goto(f"http://127.0.0.1:{site.server_port}/")
            assert page.evaluate("(it) => fetch(it).then(() => 'read', () => 'refused')", study) == "refused"
            post = "(it) => fetch(it, {method: 'POST', mode: 'no-cors', body: 'x,y'}).catch(() => {})"
            page.evaluate(post, server.address + "open?name=planted.csv")
            assert not page.frame_locator("iframe").locator("#work").count()
        finally:
            page.close()
            site.shutdown()
    assert not list(server.scratch.rglob("planted.csv"))


def test_the_report_has_no_reach_into_the_page_and_nothing_is_cached(server, visit):
    user = visit(server.address + upload(server))
    assert user.report.locator("h1").evaluate("() => origin") == "null"
    path = user.page.get_attribute("iframe", "src")
    assert visit(server.address + path).page.evaluate("origin") == "null"
    for it in ("", path, path.replace("report", "download/json")):
        assert send(server, it).getheader("Cache-Control") == "no-store"
    assert "default-src 'none'" in send(server, "").getheader("Content-Security-Policy")


@pytest.mark.parametrize("option", ["config", "output", "figures", "template", "scheduler"])
def test_no_request_names_a_path_or_a_machine(server, option, tmp_path):
    study, value = upload(server), "local" if option == "scheduler" else str(tmp_path / "a.html")
    changes = [{"set": option, "step": 0}, {"set": option, "column": "dose"}, {"tick": option, "word": value}]
    asked = [(f"{study}/change", json.dumps(it | {"words": [value]})) for it in changes]
    asked += [(f"{study}/change", json.dumps({kind: value, "words": [option]})) for kind in ("role", "type")]
    for path, body in [*asked, (f"{study}/choices?name=a.toml", f"{option} = {json.dumps(value)}")]:
        response = send(server, path, body.encode())
        assert (response.status, option in response.text) == (422, True)
    assert send(server, f"{study}/choices").text == ""


def test_an_uploads_name_is_no_path(server):
    for name in ("../../../outside.csv", str(server.scratch / "outside.csv"), "..\\..\\outside.csv"):
        study = upload(server, name)
        assert len(list(server.scratch.glob(f"logit-report-*/{study}/data/outside.csv"))) == 1
    assert len(list(server.scratch.rglob("outside.csv"))) == 3
    for name in ("..", "", "a" * 300):
        assert send(server, f"open?name={name}", BEETLES).status == 422
    assert send(server, f"{study}/1/download/..%2F..%2Fopened").status == 404


def test_a_body_past_the_limit_or_of_the_wrong_shape_is_refused(server):
    assert send(server, "open?name=a.csv", b"", Content_Length="200000001").status == 413
    study = upload(server)
    for body in (b"[]", b"{", b'{"set": "outcome", "step": 0, "words": [1]}', b'{"question": true, "words": ["x"]}'):
        assert send(server, f"{study}/change", body).status == 400


def test_a_report_that_is_out_of_date_is_not_handed_out(server):
    study = upload(server)
    until(lambda: send(server, f"{study}/1/download/json").status == 200)
    send(server, f"{study}/change", b'{"set": "link", "step": 0, "words": ["probit"]}')
    assert send(server, f"{study}/1/download/json").status == 422


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda it: it.name)
def test_a_signal_leaves_no_upload_and_no_process(tmp_path, stop):
    if stop != signal.SIGKILL and signal.getsignal(stop) == signal.SIG_IGN:
        pytest.skip("the server would inherit this process's deafness to the signal")
    with running(tmp_path, EXAMPLES / "birthwt.csv") as server:
        assert "birthwt.csv" in send(server, urlsplit(server.address).path).text
        upload(server)
        [folder] = tmp_path.glob("logit-report-*")
        assert folder.stat().st_mode & 0o077 == 0
        children = psutil.Process(server.process.pid).children()
        server.process.send_signal(stop)
        assert server.process.wait(60) == (-stop if stop == signal.SIGKILL else 0)
    until(lambda: not folder.exists())
    until(lambda: all(it.status() == psutil.STATUS_ZOMBIE for it in psutil.wait_procs(children, 0.05)[1]))


def test_other_commands_do_not_load_the_server():
    code = "import sys, logit_report.cli.main; assert not {'flask', 'waitress', 'logit_report.app'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=EXAMPLES.parent)
