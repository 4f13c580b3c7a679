"""The chart, rendered without a cluster."""

import yaml

from support import DEPLOY, Json, run

CHART = DEPLOY / "chart"
EVERY_OPTION = f"--values={DEPLOY / 'tests/every-option.yaml'}"


def render(*flags: str) -> str:
    return run("helm", "template", "slided", CHART, *flags)


def deployment(*flags: str) -> Json:
    found: Json = yaml.safe_load(render("--show-only=templates/deployment.yaml", *flags))
    return found


def pod(*flags: str) -> Json:
    spec: Json = deployment(*flags)["spec"]["template"]["spec"]
    return spec
