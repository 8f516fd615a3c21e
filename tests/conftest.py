import os
import signal


def pytest_configure():
    """`nohup pytest &` ignores signals, and a child that is sent one would then never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.name == "posix":
        for number in (signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_DFL)
