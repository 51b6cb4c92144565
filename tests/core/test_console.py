import subprocess
import sys

from tests.support.servers import PATIENCE

INTERRUPTED = """
import threading
import typer
from concurrent.futures import ThreadPoolExecutor
from advisor_core.console import run_command

def command():
    ThreadPoolExecutor().submit(threading.Event().wait)
    print("so far")
    raise KeyboardInterrupt

run_command(lambda: typer.run(command))
"""


def test_ctrl_c_does_not_wait_for_a_source_that_never_answers():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout, done.stderr) == (130, "so far\n", "")
