import pytest

from tests.app.support import User, running


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens a tab. The test fails if a script fails, a policy is broken, or anything else is asked for."""
    contexts, noise = [], []
    ours = ("data:", "blob:", server.address)

    def open_tab(address=server.address, locale="en-GB"):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 800}, locale=locale))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: noise.append(error))
        page.on("console", lambda line: "Failed to load" in line.text or noise.append(line.text))
        page.on("request", lambda request: request.url.startswith(ours) or noise.append(request.url))
        page.goto(address)
        return User(page)

    yield open_tab
    for context in contexts:
        context.close()
    assert not noise
