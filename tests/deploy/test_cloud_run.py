"""The commands that the Cloud Run recipe gives. Whether Google accepts them is not tested."""

import os
import subprocess
from itertools import pairwise

from advisor_core.serving.server import LAST_WORDS_SECONDS
from advisor_core.serving.settings import AccessSettings, ServerSettings
from advisor_core.settings import Settings
from orchestrator.analysts.settings import AnalystSettings
from tests.support.recordings import ROOT

SECONDS_UNTIL_SIGKILL = 10


def test_each_image_is_deployed_on_its_port_with_settings_that_exist(images, stand_in, tmp_path):
    stand_in("git", "echo v1")
    docker = stand_in("docker")
    gcloud = stand_in("gcloud", 'if [ "$3" = describe ]; then echo "https://$4.example"; fi')
    recipe = [ROOT / "deploy" / "cloud-run", "acme", "europe-west1"]
    subprocess.run(recipe, env={"PATH": f"{tmp_path}:{os.defpath}"}, capture_output=True, check=True)

    groups = (Settings, ServerSettings, AccessSettings, AnalystSettings)
    known = {variable for group in groups for variable in group.variables().values()}
    deployed = {words[2]: words for line in gcloud() if (words := line.split())[1] == "deploy"}
    for name, image in images.items():
        words = deployed[f"advisor-{name}"]
        flags = dict(pairwise(words))
        variables = dict(
            pair.split("=") for pair in f"{flags['--update-env-vars']},{flags['--update-secrets']}".split(",")
        )
        assert any(f"--file {image.path} --tag {flags['--image']} " in line for line in docker())
        assert flags["--port"] == image.command[-1]
        assert set(variables) <= known
        assert (variables["ADVISOR_AUTH"], variables["ADVISOR_PUBLIC_METRICS"]) == ("required", "false")
        assert int(variables["ADVISOR_DRAIN_SECONDS"]) + 2 * LAST_WORDS_SECONDS < SECONDS_UNTIL_SIGKILL
        if name == "orchestrator":
            for analyst in set(images) - {name}:
                assert variables[f"{analyst.replace('-', '_').upper()}_URL"] == f"https://advisor-{analyst}.example"
