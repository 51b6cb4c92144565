"""The images and the compose file, as far as they can be tested with no Docker engine."""

import json
import os
import re
import stat
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx
import pytest

from tests.support.postgres import running_postgres
from tests.support.recordings import ROOT
from tests.support.servers import BIN, PATIENCE, running, wait_until
from tests.support.tools import tool


def configured(**variables):
    """The services, as Compose reads them in a fresh clone with only these variables set."""
    command = [tool("docker-compose"), "--file", "docker-compose.yml", "--env-file", os.devnull, "config"]
    read = subprocess.run([*command, "--format", "json"], cwd=ROOT, env=variables, capture_output=True, text=True)
    assert (read.returncode, read.stderr) == (0, "")
    return json.loads(read.stdout)["services"]


@pytest.fixture(scope="module")
def services():
    return configured()


@pytest.fixture
def start_postgres_container(services, stand_in, tmp_path):
    """Runs that service's entry point on a folder, up to where the image's own takes over. Returns the secrets."""
    started = stand_in("docker-entrypoint.sh")

    def start(volume):
        volume.mkdir(exist_ok=True)
        command = [
            part.replace("$$", "$").replace("/run/advisor", str(volume)) for part in services["postgres"]["entrypoint"]
        ]
        subprocess.run(command, env={"PATH": f"{tmp_path}:{os.defpath}"}, umask=0o022, check=True)
        assert started()[-1] == "postgres"
        return {file.name: file.read_text().strip() for file in volume.iterdir()}

    return start


def test_the_images_differ_only_in_their_own_dependencies_and_what_they_run(images):
    recipes = {"\n".join(image.lines[:-3]).replace(name.replace("-", "_"), "") for name, image in images.items()}
    assert len(recipes) == 1


def test_the_images_are_pinned_and_do_not_run_as_root(images):
    for image in images.values():
        assert int(image.last("USER").partition(":")[0]) > 0
        installs = re.findall(r"pip install ([^&\n]*)", "\n".join(image.lines))
        assert installs
        assert all("--constraint constraints.txt" in options or "--no-deps" in options for options in installs)


def test_each_server_is_published_and_checked_on_the_port_that_its_image_serves(services, images):
    assert set(services) == {*images, "postgres"}
    assert "ports" not in services["postgres"]
    for name, image in images.items():
        service, port = services[name], image.command[-1]
        assert service["build"]["dockerfile"] == image.path
        assert image.command[-4:-1] == ["--host", "0.0.0.0", "--port"]
        assert [(p["host_ip"], p["published"], p["target"]) for p in service["ports"]] == [
            ("127.0.0.1", port, int(port))
        ]
        assert service["healthcheck"]["test"] == ["CMD", *image.health_check]
        assert image.health_check[-1] == image.last("EXPOSE") == port


def test_a_key_in_the_shell_reaches_only_the_services_that_use_it(images):
    services = configured(OPENAI_API_KEY="model", FIRECRAWL_API_KEY="search")

    def given(value):
        return {name for name, service in services.items() if value in service["environment"].values()}

    assert (given("model"), given("search")) == (set(images), {"news-analyst"})


def test_each_installation_makes_its_own_secrets_and_keeps_them(services, start_postgres_container, tmp_path):
    ours, theirs = start_postgres_container(tmp_path / "ours"), start_postgres_container(tmp_path / "theirs")
    password = ours[services["postgres"]["environment"]["POSTGRES_PASSWORD_FILE"].removeprefix("/run/advisor/")]
    assert start_postgres_container(tmp_path / "ours") == ours
    assert not set(ours.values()) & set(theirs.values())
    assert urlsplit(ours["ADVISOR_DATABASE_URL"]).password == password != ours["ADVISOR_ANALYST_KEY"]
    assert all(file.stat().st_mode & stat.S_IROTH for file in (tmp_path / "ours").iterdir()), "servers are not root"


def test_the_stack_passes_the_integration_suite_as_processes(
    services, images, start_postgres_container, stand_in, tmp_path
):
    """Each image's command runs in its service's environment. Only folders, hosts and ports are changed."""
    volume, urls, moved = tmp_path / "secrets", {}, {}
    secrets = start_postgres_container(volume)
    moved |= {"/run/advisor": str(volume), "/tmp/advisor": str(tmp_path / "scratch"), "0.0.0.0": "127.0.0.1"}

    def environment(name):
        return {key: moved.get(value, value) for key, value in services[name]["environment"].items() if value}

    def is_healthy(name):
        python, *arguments, _ = services[name]["healthcheck"]["test"][1:]
        command = [BIN / python, *arguments, str(urlsplit(urls[name]).port)]
        return subprocess.run(command, capture_output=True).returncode == 0

    with running_postgres() as postgres, ExitStack() as stack:
        here = postgres.new_database().partition("@")[2]
        (volume / "ADVISOR_DATABASE_URL").write_text(
            secrets["ADVISOR_DATABASE_URL"].replace("postgres:5432/advisor", here)
        )
        for name in sorted(images, key=lambda name: len(services[name]["depends_on"])):
            *command, port = (moved.get(part, part) for part in images[name].command)
            urls[name] = stack.enter_context(running(*command, 0, **environment(name))).url
            moved[f"http://{name}:{port}"] = urls[name]
            assert is_healthy(name)
            assert httpx.get(f"{urls[name]}/tasks", trust_env=False).status_code == 401
        assert set(urls.values()) - set(environment("orchestrator").values()) == {urls["orchestrator"]}

        # `make test-compose`, with a `docker` that hands it these processes.
        variables = " ".join(f"{key}='{value}'" for key, value in environment("orchestrator").items())
        ports = "".join(f'*" port {name} "*) echo {urlsplit(url).netloc};; ' for name, url in urls.items())
        run_inside = f'*" exec "*) while [ "$1" != orchestrator ]; do shift; done; shift; {variables} "$@";;'
        docker = stand_in("docker", f'case "$*" in {ports} {run_inside} esac')
        suite = subprocess.run(
            [ROOT / "deploy" / "test-compose", "-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'suite'}"],
            env=os.environ | {"PATH": f"{tmp_path}:{BIN}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
        )
        assert suite.returncode == 0, suite.stdout + suite.stderr
        assert " down --volumes" in docker()[-1]

        postgres.stop()
        try:
            wait_until(lambda: not is_healthy("data-analyst"), "the health check to notice")
        finally:
            postgres.start()
    assert not is_healthy("orchestrator")


def test_with_no_engine_the_script_says_so_and_starts_nothing(stand_in, tmp_path):
    docker = stand_in("docker", '[ "$1" != info ]')
    ran = subprocess.run(
        ROOT / "deploy" / "test-compose", env={"PATH": f"{tmp_path}:{os.defpath}"}, capture_output=True
    )
    assert (ran.returncode, docker()[-1]) == (1, "info")
    assert b"needs a running Docker engine" in ran.stderr
