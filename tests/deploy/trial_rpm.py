"""The spec, built by Debian's rpmbuild from the last commit. That cannot check the names in BuildRequires."""

from deployed import DEPLOY, VERSION, assert_complete, assert_sweeps_as_nobody
from support import REPOSITORY

from lab.machine import run


def test_the_program_in_the_rpm_sweeps(fabric, scratch):
    sources, name = scratch / "SOURCES", f"ibscope-{VERSION}"
    sources.mkdir()
    run("git", "-C", REPOSITORY, "archive", f"--prefix={name}/", "-o", sources / f"{name}.tar.gz", "HEAD")
    run(REPOSITORY / "scripts/civetweb.sh", scratch / "civetweb")
    run("tar", "-C", scratch, "-czf", sources / "civetweb.tar.gz", "civetweb")
    places = f"--define=_topdir {scratch}", f"--dbpath={scratch}/database"
    run("rpmbuild", "-bb", "--nodeps", *places, DEPLOY / "rpm/ibscope.spec")

    (package,) = scratch.glob(f"RPMS/*/{name}-*.rpm")
    root = scratch / "root"
    run("rpm", "--install", "--nodeps", "--noscripts", f"--root={root}", package)
    assert_complete(root / "usr")
    assert (root / "etc/default/ibscope-local").is_file()
    assert_sweeps_as_nobody(fabric, root / "usr/bin/ibscope", scratch)
