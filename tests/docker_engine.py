"""A Docker engine of the tests' own, which shares nothing with any other on the machine."""

import contextlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

import docker
import pytest

from tests.parts import require

DOCKERD = "/usr/sbin/dockerd"


@contextlib.contextmanager
def docker_engine(within=()):
    """Start an engine, point DOCKER_HOST at it, and yield a client.

    `within` comes from `own_network`. Only then do containers get a network.
    """
    require(os.path.exists(DOCKERD), "dockerd is not installed")
    require(os.getuid() == 0, "only root can start a Docker engine")
    # Not under pytest's folder, whose name is too long for the engine's sockets.
    with (
        tempfile.TemporaryDirectory(prefix="engine-", ignore_cleanup_errors=True) as name,
        pytest.MonkeyPatch.context() as patch,
    ):
        folder = Path(name)
        address = f"unix://{folder}/socket"
        for variable in list(os.environ):
            if variable.startswith(("DOCKER_", "TWENTYFOLD_DOCKER_")):
                patch.delenv(variable)
        patch.setenv("DOCKER_HOST", address)
        with (
            _containerd(folder, within) as runtime,
            _dockerd(folder, address, runtime, within) as client,
        ):
            yield client


@contextlib.contextmanager
def own_network():
    """Yields a prefix that runs a command where there is only loopback, and an empty /run."""
    setup = "ip link set lo up && mount -t tmpfs none /run && mount -t tmpfs none /etc/docker"
    command = ["unshare", "--net", "--mount", "sh", "-c", f"{setup} && echo ready && exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        require(holder.stdout.readline(), "a network namespace could not be made")
        yield ["nsenter", f"--target={holder.pid}", "--net", "--mount"]


@contextlib.contextmanager
def _daemon(command, folder, socket, within):
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen([*within, *command], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not socket.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        require(socket.exists(), f"{command[0]} did not start: {log.read_text()[-500:]}")
        yield log
    finally:
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextlib.contextmanager
def _containerd(folder, within):
    """Left to itself, dockerd would use the machine's containerd if one is running."""
    socket, settings = folder / "containerd.sock", folder / "containerd.toml"
    unused = '["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]'
    settings.write_text(f"version = 2\ndisabled_plugins = {unused}\n")
    command = ["containerd", f"--config={settings}", f"--address={socket}"]
    command += [f"--root={folder}/root", f"--state={folder}/state"]
    with _daemon(command, folder, socket, within):
        yield socket


@contextlib.contextmanager
def _dockerd(folder, address, runtime, within):
    (settings := folder / "daemon.json").write_text("{}")
    command = [DOCKERD, f"--host={address}", f"--config-file={settings}", f"--containerd={runtime}"]
    command += [
        f"--data-root={folder}/data",
        f"--exec-root={folder}/run",
        f"--pidfile={folder}/pid",
    ]
    command += ["--iptables=false", "--bridge=none", "--ip-forward=false"]
    # Whole images are too large to copy for each layer.
    command += [f"--storage-driver={'overlay2' if within else 'vfs'}"]
    with _daemon(command, folder, folder / "socket", within) as log:
        try:
            client = docker.DockerClient(address)
        except docker.errors.DockerException:
            require(False, f"dockerd did not start: {log.read_text()[-500:]}")
        with contextlib.closing(client):
            yield client
