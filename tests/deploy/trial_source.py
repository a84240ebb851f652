"""The last commit, cloned from a git URL and built as the README says."""

import shutil

from deployed import assert_complete, assert_sweeps_as_nobody
from support import REPOSITORY

from lab.machine import run


def test_a_build_from_git_sweeps_once_its_checkout_is_gone(fabric, scratch):
    clone, prefix = scratch / "clone", scratch / "prefix"
    run("git", "clone", (REPOSITORY / ".git").as_uri(), clone)
    run(clone / "run", "build")
    run("cmake", "--install", clone / "build", "--prefix", prefix)
    revision = run("git", "-C", clone, "rev-parse", "--short=12", "HEAD").strip()
    shutil.rmtree(clone)

    assert_complete(prefix)
    assert revision in run(prefix / "bin/ibscope", "--version")
    assert_sweeps_as_nobody(fabric, prefix / "bin/ibscope", scratch)
