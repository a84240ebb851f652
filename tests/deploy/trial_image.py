"""The Dockerfile, built by buildah on a base image made with debootstrap."""

import json
import os
import shutil

from deployed import as_process, assert_sweeps
from support import REPOSITORY

from lab.machine import run

BASE, IMAGE = "localhost/base", "localhost/ibscope"


def test_the_image_sweeps_as_its_own_user(clean_root, fabric, scratch):
    # These work without a container runtime, and leave the machine's own images alone.
    buildah = "buildah", "--storage-driver=vfs", f"--root={scratch}/images", f"--runroot={scratch}/running"
    chroot = "--isolation=chroot"

    empty = run(*buildah, "from", "scratch").strip()
    run(*buildah, "add", empty, clean_root, "/")
    run(*buildah, "commit", "--rm", empty, BASE)
    run(*buildah, "build", chroot, "--pull-never", f"--build-arg=BASE_IMAGE={BASE}", "-t", IMAGE, REPOSITORY)
    config = json.loads(run(*buildah, "inspect", "--type=image", IMAGE))["OCIv1"]["config"]
    container = run(*buildah, "from", "--pull-never", IMAGE).strip()

    def inside(*command):
        return run(*buildah, "run", chroot, container, *command)

    assert inside("id") == "uid=9315(ibscope) gid=9315(ibscope) groups=9315(ibscope)\n"
    assert inside("sh", "-c", "command -v g++ cmake git || ls -A /var/lib/ibscope") == ""
    assert "The CivetWeb developers" in inside("cat", "/usr/share/doc/ibscope/notices/civetweb")
    revision = run("git", "-C", REPOSITORY, "rev-parse", "--short=12", "HEAD").strip()
    assert revision in inside(*config["Entrypoint"], "--version")

    lent, environment = scratch / "lent", fabric.client_environment()
    lent.mkdir()
    environment["LD_PRELOAD"] = f"/lent/{os.path.basename(shutil.copy(environment['LD_PRELOAD'], lent))}"
    variables = [f"--env={name}={value}" for name, value in environment.items()]
    command = (
        *buildah,
        "run",
        chroot,
        f"--volume={lent}:/lent:ro",
        *variables,
        container,
        *config["Entrypoint"],
    )
    start = as_process([*command, "--state.file=state.json"], scratch)
    assert_sweeps(fabric, start, lent / "web", seen_as="/lent/web")
    assert inside("stat", "--format=%U", "/var/lib/ibscope/state.json") == "ibscope\n"
