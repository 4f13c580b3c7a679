"""The Dockerfile's runtime stage, run with the chart's own arguments, user and memory limit."""

import fcntl
import json
import os
import shutil
from pathlib import Path

import pytest

import chart
from container import Container, Podman, pod_arguments
from support import DEPLOY, SLIDED, Json, run, until, write_certificate

IMAGE = "localhost/slided"
CHOWN_IMAGE = "localhost/chown"
TABLE_FILE = "4x4-home-0-0-single-tile.tables"
# The first of Korf's hundred boards, which is 57 moves from the blank-first goal.
BOARD = "14 13 15 7/11 12 9 5/6 0 2 1/4 8 10 3"
SOLVE = ("solve", BOARD, "--goal=blank-first", "--quality=optimal", "--json")


@pytest.fixture(scope="module")
def podman(tmp_path_factory: pytest.TempPathFactory) -> Podman:
    """Builds the image, with the binary under test in place of the one that the build stage would compile."""
    podman, stage = Podman(tmp_path_factory.mktemp("podman")), tmp_path_factory.mktemp("stage")
    run(DEPLOY / "rootfs.sh", SLIDED, stage / "rootfs")
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    (stage / "Dockerfile").write_text(dockerfile[dockerfile.index("FROM scratch") :])
    run(*podman.command("buildah"), "build", "--pull-never", f"--build-context=build={stage}", f"--tag={IMAGE}", stage)
    return podman


def await_probes(container: Container, pod: Json) -> None:
    [spec] = pod["containers"]
    until("the startup probe", lambda: container.passes(spec["startupProbe"]))
    assert container.passes(spec["readinessProbe"])
    assert container.passes(spec["livenessProbe"])


def full_tables(container: Container) -> list[tuple[int, int, str]]:
    info = json.loads(container.beside("grpcurl", "-plaintext", "127.0.0.1:50051", "slided.v1.SolverService/GetInfo"))
    full = [tables for tables in info["tableSets"] if tables["kind"] == "TABLE_KIND_FULL"]
    return [(tables["width"], tables["height"], tables["state"]) for tables in full]


def solve(container: Container, *flags: str) -> int:
    return int(json.loads(container.beside(SLIDED, *flags))["length"])


def test_the_image_is_small_and_serves_by_itself_without_root(podman: Podman) -> None:
    size = int(podman("image", "inspect", "--format={{.Size}}", IMAGE))
    print(f"image: {size / 1e6:.1f} MB")
    assert size < 30e6
    with podman.start("--read-only", "--volume=/var/lib/slided", IMAGE) as container:
        await_probes(container, chart.pod())
        assert container.status("Uid") == "65532"
        until("a write to the volume", lambda: list(Path(f"/proc/{container.pid}/root/var/lib/slided").iterdir()))
        assert container.stop(60) == 0


def test_a_default_pod_is_ready_at_once_and_ends_up_with_full_tables(podman: Podman, tmp_path: Path) -> None:
    pod, tables = chart.pod(), tmp_path / "tables" / TABLE_FILE
    tables.parent.mkdir()
    with tables.with_suffix(".lock").open("w") as lock:
        # While this holds the builders' lock, the tables cannot be finished, however fast the machine.
        fcntl.flock(lock, fcntl.LOCK_EX)
        with podman.start(*pod_arguments(pod, IMAGE, tmp_path)) as container:
            await_probes(container, pod)
            assert solve(container, "solve", "8 6 7/2 5 4/3 0 1", "--json", "--server=http://127.0.0.1:50051") == 31
            assert full_tables(container) == [(4, 4, "TABLE_STATE_BUILDING")]

            fcntl.flock(lock, fcntl.LOCK_UN)
            until("the tables", lambda: full_tables(container) == [(4, 4, "TABLE_STATE_READY")], patience=900)
            assert solve(container, *SOLVE, "--server=http://127.0.0.1:50051") == 57
            until("their file", tables.exists)

            peak, resident = (int(container.status(field)) // 1024 for field in ("VmHWM", "VmRSS"))
            print(f"memory: {peak} MiB at the peak, {resident} MiB afterwards")
            assert peak < int(pod["containers"][0]["resources"]["requests"]["memory"].removesuffix("Mi"))
            assert container.stop(pod["terminationGracePeriodSeconds"]) == 0
    tables.unlink()


@pytest.mark.parametrize(
    ("setting", "writable"), [("supplementalGroups={2000}", True), ("runAsUser=1000", True), ("runAsUser=1001", False)]
)
def test_a_shared_claim_is_written_by_its_owner_or_group_and_served_without(
    podman: Podman, tmp_path: Path, setting: str, writable: bool
) -> None:
    claim = tmp_path / "tables"
    claim.mkdir()
    claim.chmod(0o775)
    os.chown(claim, 1000, 2000)
    pod = chart.pod(f"--set=tables.claimName=tables,tables.prepare={{7x2}},podSecurityContext.{setting}")
    with podman.start(*pod_arguments(pod, IMAGE, tmp_path, apply_fs_group=False)) as container:
        until("the tables", lambda: full_tables(container) == [(2, 7, "TABLE_STATE_READY")])
        if writable:
            until("their file", lambda: list(claim.glob("*.tables")))
        else:
            # The chart's notes quote these words.
            until("a warning", lambda: "keeping tables in memory only" in podman.log(container.name))


def test_a_shared_claim_that_only_root_may_write_to_is_given_to_the_pod(podman: Podman, tmp_path: Path) -> None:
    (claim := tmp_path / "tables").mkdir(0o755)
    (stage := tmp_path / "stage").mkdir()
    shutil.copy("/bin/busybox", stage)
    (stage / "Dockerfile").write_text("FROM scratch\nCOPY busybox /bin/chown\n")
    run(*podman.command("buildah"), "build", "--pull-never", f"--tag={CHOWN_IMAGE}", stage)

    pod = chart.pod(f"--set=tables.claimName=tables,tables.prepare={{7x2}},tables.chownImage={CHOWN_IMAGE}")
    image = pod["initContainers"][0]["image"]
    with podman.start(*pod_arguments(pod, image, tmp_path, among="initContainers", apply_fs_group=False)) as container:
        assert container.wait() == 0
    with podman.start(*pod_arguments(pod, IMAGE, tmp_path, apply_fs_group=False)):
        [file] = until("the tables' file", lambda: list(claim.glob("*.tables")))
        assert file.stat().st_uid == pod["securityContext"]["runAsUser"]


def test_a_pod_with_every_option_is_probed_in_plaintext_and_guards_its_calls(podman: Podman, tmp_path: Path) -> None:
    tls, tokens = tmp_path / "tls", tmp_path / "tokens/tokens"
    tls.mkdir()
    certificate, key = write_certificate(tls)
    shutil.copy(certificate, tls / "ca.crt")
    tokens.parent.mkdir()
    tokens.write_text("open-sesame\n")
    call = "solve", "8 6 7/2 5 4/3 0 1", "--json", "--server=https://localhost:50051", f"--tls-ca={certificate}"
    identity, token = (f"--tls-cert={certificate}", f"--tls-key={key}"), f"--token-file={tokens}"

    pod = chart.pod(chart.EVERY_OPTION)
    with podman.start(*pod_arguments(pod, IMAGE, tmp_path)) as container:
        await_probes(container, pod)
        assert "slided_workers 1\n" in container.beside("curl", "--fail", "http://127.0.0.1:9090/metrics")
        assert solve(container, *call, *identity, token) == 31
        with pytest.raises(RuntimeError, match="needs a valid token"):
            solve(container, *call, *identity)
        with pytest.raises(RuntimeError, match="exited with 3"):
            solve(container, *call, token)
        assert container.stop(pod["terminationGracePeriodSeconds"]) == 0
