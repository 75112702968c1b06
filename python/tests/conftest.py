import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def script():
    """Runs Python code in a process of its own, and gives what it printed."""

    def run(code, **more):
        command = [sys.executable, "-c", textwrap.dedent(code)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **more)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return done.stdout

    return run
