import os
import shutil
import signal

import pytest

BROWSERS = {
    "chromium": {"args": ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]},
    "firefox": {
        "channel": "moz-firefox",  # Mozilla's own build, not Playwright's
        "firefox_user_prefs": {"network.dns.disabled": True, "network.proxy.type": 0},
    },
}


def pytest_configure():
    """`nohup pytest &` ignores signals, and a child that is sent one would then never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.name == "posix":
        for number in (signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_DFL)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """Each browser on the PATH. It can look up no name, so no update or telemetry goes out."""
    if not (path := shutil.which(request.param) or shutil.which(f"{request.param}-browser")):
        pytest.skip(f"no {request.param} on the PATH")
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            yield playwright[request.param].launch(executable_path=path, **BROWSERS[request.param])
        except Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip(f"{path} is too old for Playwright to drive")
