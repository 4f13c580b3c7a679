"""Runs a pod's container under podman as the kubelet would, in a network that has only loopback."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support import DEPLOY, Json, run


@dataclass(frozen=True)
class Podman:
    """Keeps its images in a folder of its own."""

    folder: Path

    def command(self, program: str) -> list[str]:
        return [program, f"--root={self.folder / 'root'}", f"--runroot={self.folder / 'run'}", "--storage-driver=vfs"]

    def __call__(self, *arguments: str) -> str:
        return run(*self.command("podman"), "--runtime=runc", "--cgroup-manager=cgroupfs", *arguments).strip()

    def log(self, name: str) -> str:
        return run("sh", "-c", '"$@" 2>&1', "sh", *self.command("podman"), "logs", name)

    @contextmanager
    def start(self, *arguments: str) -> Iterator["Container"]:
        limits = "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"
        name = self("run", "--detach", "--pull=never", "--network=none", "--log-driver=k8s-file", *limits, *arguments)
        try:
            yield Container(self, name, self("inspect", "--format={{.State.Pid}}", name))
        finally:
            print(self.log(name))
            self("rm", "--force", "--volumes", "--time=0", name)


@dataclass(frozen=True)
class Container:
    podman: Podman
    name: str
    pid: str

    def beside(self, *command: str | Path) -> str:
        """Runs one of this computer's programs in the container's network."""
        return run("nsenter", f"--target={self.pid}", "--net", *command)

    def passes(self, probe: Json) -> bool:
        address, service = f"127.0.0.1:{probe['grpc']['port']}", probe["grpc"].get("service", "")
        return self.beside(sys.executable, DEPLOY / "tests/probe.py", address, service).strip() == "SERVING"

    def status(self, field: str) -> str:
        """The first word of a field of the daemon's /proc status."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(line.split()[1] for line in lines if line.startswith(f"{field}:"))

    def wait(self) -> int:
        return int(self.podman("wait", self.name))

    def stop(self, grace_seconds: int) -> int:
        self.podman("stop", f"--time={grace_seconds}", self.name)
        return int(self.podman("inspect", "--format={{.State.ExitCode}}", self.name))


def pod_arguments(
    pod: Json, image: str, volumes: Path, *, among: str = "containers", apply_fs_group: bool = True
) -> list[str]:
    """The arguments of `podman run` for a pod's container, with each volume as a folder of that name.

    By default, the kubelet does not apply fsGroup to a CSI volume that is ReadWriteMany.
    """
    [container] = pod[among]
    security = pod["securityContext"] | container["securityContext"]
    memory = container["resources"]["limits"]["memory"].replace("Mi", "m")
    arguments = [
        f"--user={security['runAsUser']}:{security['runAsGroup']}",
        *(f"--group-add={group}" for group in [security["fsGroup"], *security.get("supplementalGroups", [])]),
        f"--read-only={security['readOnlyRootFilesystem']}",
        "--read-only-tmpfs=false",
        f"--security-opt=no-new-privileges={not security['allowPrivilegeEscalation']}",
        f"--cap-drop={','.join(security['capabilities']['drop'])}",
        *(f"--cap-add={capability}" for capability in security["capabilities"].get("add", [])),
        f"--memory={memory}",
        f"--memory-swap={memory}",
        *(f"--env={variable['name']}={variable['value']}" for variable in container.get("env", [])),
    ]
    if "command" in container:
        arguments.append(f"--entrypoint={json.dumps(container['command'])}")
    for mount in container["volumeMounts"]:
        folder = volumes / mount["name"]
        folder.mkdir(exist_ok=True)
        if apply_fs_group:
            run("chgrp", "-R", str(security["fsGroup"]), folder)
            run("chmod", "-R", "g+rwX", folder)
        arguments.append(f"--volume={folder}:{mount['mountPath']}:{'ro' if mount.get('readOnly') else 'rw'}")
    return [*arguments, image, *container["args"]]
