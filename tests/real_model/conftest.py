import os
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.support.servers import free_port, wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
FOLDER = Path(os.environ.get("LOCAL_MODEL_DIR") or CACHE / "advisor-local-model")
SERVER = FOLDER / "llama/bin/llama-server"
WEIGHTS = FOLDER / f"SmolLM2-{os.environ.get('LOCAL_MODEL_SIZE', '135M')}-Instruct.gguf"
REPLY_TOKENS = 64


@pytest.fixture
def real_model(tmp_path, monkeypatch):
    """SmolLM2 behind llama.cpp, on one thread, set as the model to use."""
    if not (SERVER.exists() and WEIGHTS.exists()):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no local model: run .ci/local-model")
    port = free_port()
    options = {
        "--model": WEIGHTS,
        "--chat-template-file": Path(__file__).with_name("tools.jinja"),
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": 1,
        "--parallel": 1,
        "--temp": 0,
    }
    command = ["nice", "-n", "19", SERVER, "--jinja", *(str(word) for pair in options.items() for word in pair)]
    log = tmp_path / "llama.log"

    def loaded():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    monkeypatch.setenv("ADVISOR_MODEL", "openai/smollm2")
    monkeypatch.setenv("ADVISOR_MODEL_API_BASE", f"http://127.0.0.1:{port}/v1")
    monkeypatch.setenv("ADVISOR_MODEL_TIMEOUT", "900")
    monkeypatch.setattr("advisor_core.agents.provider.MAX_OUTPUT_TOKENS", REPLY_TOKENS)
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_until(loaded, "llama.cpp to load the model")
            yield
        finally:
            server.kill()
