"""A flag without effect earns a line on standard error, and changes nothing else."""

import pytest
from support import run_ibscope

from lab.exporter import serve

pytestmark = pytest.mark.values


@pytest.mark.parametrize(
    "command, extra, warning",
    [
        (["check", "--interval=10ms"], "--topology.expected=absent", "--topology.expected is ignored with"),
        (["check", "--interval=10ms"], "--skip=congestion", "--skip=congestion is ignored with --local-only"),
        (["top", "--count=1", "--interval=10ms"], "--fabric.ca=absent0", "--fabric.ca is ignored with"),
        (["--once"], "--node-name-map=absent", "--node-name-map is ignored with --local-only"),
        (["--once"], "--metrics.profile=lean", "--metrics.profile is ignored where the fabric's metrics"),
    ],
)
def test_under_local_only(tmp_path, command, extra, warning):
    plain, with_extra = (
        run_ibscope(tmp_path, *command, "--local-only", f"--path.sysfs={tmp_path}", *more)
        for more in ([], [extra])
    )

    assert warning in with_extra.stderr and "ignored" not in plain.stderr + with_extra.stdout
    assert with_extra.returncode == plain.returncode


def test_the_server_and_check_with_two_urls(tmp_path):
    with serve(
        ["--local-only", f"--path.sysfs={tmp_path}", "--topology.expected=absent"], tmp_path
    ) as exporter:
        exporter.wait_for_log("--topology.expected is ignored with --local-only")
        plain = run_ibscope(tmp_path, "check", f"--url={exporter.url}")
        twice = run_ibscope(
            tmp_path, "check", f"--url={exporter.url}/other", f"--url={exporter.url}", "--interval=5s"
        )

    assert (twice.returncode, twice.stdout, plain.stderr) == (plain.returncode, plain.stdout, "")
    assert "--url is given with different values; all but the last are ignored" in twice.stderr
    assert "--interval is ignored with --url" in twice.stderr
