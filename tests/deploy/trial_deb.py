"""The .deb, installed by apt in a clean Debian that runs systemd."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from deployed import (
    ON_LOOPBACK,
    assert_complete,
    assert_sweeps,
    assert_sweeps_as_nobody,
    port_in,
    scrape_when_ready,
    write_sysfs,
)
from support import REPOSITORY

from lab.machine import boot, run
from lab.process import wait_until

UNITS = "ibscope", "ibscope-local"


@pytest.fixture(scope="module")
def packages(session_scratch):
    tarball, deb = run(REPOSITORY / "scripts/package.sh", session_scratch / "packages").splitlines()
    return {"tarball": tarball, "deb": deb}


@pytest.fixture(scope="module")
def booted(clean_root, session_scratch, packages):
    root = session_scratch / "booted"
    run("cp", "-a", clean_root, root)
    shutil.copy(packages["deb"], root / "opt/ibscope.deb")
    with boot(root, session_scratch) as machine:
        yield machine


@pytest.fixture
def machine(booted):
    booted.apt("install", "/opt/ibscope.deb")
    yield booted
    booted.apt("purge", "ibscope")


def attach(machine, fabric):
    """All that the unit needs for ibsim. Its hardening stays."""
    environment = fabric.client_environment()
    shutil.copy(environment["LD_PRELOAD"], machine.path("/opt/umad2sim.so"))
    drop_in = machine.path("/etc/systemd/system/ibscope.service.d/ibsim.conf")
    drop_in.parent.mkdir(exist_ok=True)
    drop_in.write_text(
        "[Service]\nWorkingDirectory=/var/lib/ibscope\nEnvironment=LD_PRELOAD=/opt/umad2sim.so "
        f"IBSIM_SOCKNAME={environment['IBSIM_SOCKNAME']} SIM_HOST={environment['SIM_HOST']}\n"
    )
    machine.run("systemctl", "daemon-reload")


def start_unit(machine, unit, *flags):
    machine.path(f"/etc/default/{unit}").write_text(f'ARGS="{" ".join(flags)}"\n')
    machine.run("systemctl", "enable", "--now", unit)
    return lambda: machine.log_of(unit)


def states(machine, name):
    return [machine.property_of(unit, name) for unit in UNITS]


def test_lintian_finds_nothing(packages):
    assert run("lintian", "--allow-root", "--fail-on=error,warning", packages["deb"]) == ""


def test_the_tarball_sweeps(packages, fabric, scratch):
    run("tar", "-C", scratch, "--strip-components=1", "-xf", packages["tarball"])
    assert_sweeps_as_nobody(fabric, scratch / "bin/ibscope", scratch)


def test_installing_enables_and_starts_nothing(machine):
    assert_complete(machine.path("/usr"))
    assert states(machine, "ActiveState") == ["inactive", "inactive"]
    assert states(machine, "UnitFileState") == ["disabled", "disabled"]


def test_the_service_sweeps_inside_its_sandbox(machine, fabric):
    attach(machine, fabric)

    @contextmanager
    def start(*flags):
        yield start_unit(machine, "ibscope", *flags)
        status = machine.run("cat", f"/proc/{machine.property_of('ibscope', 'MainPID')}/status")
        assert f"Uid:\t{machine.run('id', '-u', 'ibscope').strip()}\t" in status
        assert "CapBnd:\t0000000000000000" in status and "Seccomp:\t2" in status
        machine.run("systemctl", "stop", "ibscope")
        assert machine.property_of("ibscope", "Result") == "success"

    assert_sweeps(fabric, start, machine.path("/etc/ibscope"), seen_as="/etc/ibscope")
    assert machine.run("stat", "--format=%U %a", "/var/lib/ibscope/state.json") == "ibscope 600\n"


def test_both_services_run_together_and_reload(machine, fabric, tree):
    attach(machine, fabric)
    write_sysfs(machine.path("/opt/sys"))
    names, leaf = machine.path("/opt/names"), tree.leaves[0].guid_label
    names.write_text(f'{leaf} "before"\n')
    flags = "--node-name-map=/opt/names", "--collector.topology.interval=1s"
    port = port_in(start_unit(machine, "ibscope", ON_LOOPBACK, *flags))
    local = port_in(start_unit(machine, "ibscope-local", ON_LOOPBACK, "--path.sysfs=/opt/sys"))
    assert scrape_when_ready(port).samples("node_info", name="before")
    before = states(machine, "MainPID")

    names.write_text(f'{leaf} "after"\n')
    machine.run("systemctl", "reload", *UNITS)
    wait_until(lambda: scrape_when_ready(port).samples("node_info", name="after"), "the new name")
    assert scrape_when_ready(local).value("local_transmit_bytes_total") == 4000
    assert states(machine, "MainPID") == before


def test_upgrade_removal_and_purge(machine):
    kept = [machine.path("/etc/default/ibscope-local"), machine.path("/var/lib/ibscope-local")]
    link = machine.path("/etc/systemd/system/multi-user.target.wants/ibscope-local.service")
    port_in(start_unit(machine, "ibscope-local", ON_LOOPBACK))
    before = machine.property_of("ibscope-local", "InvocationID")

    machine.apt("reinstall", "/opt/ibscope.deb")
    assert states(machine, "ActiveState") == ["inactive", "active"]
    assert machine.property_of("ibscope-local", "InvocationID") != before
    assert ON_LOOPBACK in kept[0].read_text()

    machine.apt("remove", "ibscope")
    assert states(machine, "ActiveState") == ["inactive", "inactive"]
    assert all(path.exists() for path in kept)

    machine.apt("purge", "ibscope")
    assert not any(path.exists() for path in kept) and not link.is_symlink()
    machine.apt("install", "/opt/ibscope.deb")
    assert states(machine, "UnitFileState") == ["disabled", "disabled"]


@pytest.mark.parametrize("name, minor, expected", [("umad0", 0, "ibscope 660"), ("issm0", 64, "root 600")])
def test_udev_opens_umad_and_not_issm(machine, name, minor, expected):
    device = Path("devices/virtual/infiniband_mad", name)
    imitation = machine.path("/opt/mad-sys")
    (imitation / device).mkdir(parents=True)
    (imitation / "class/infiniband_mad").mkdir(parents=True, exist_ok=True)
    (imitation / device / "subsystem").symlink_to("../../../../class/infiniband_mad")
    (imitation / device / "uevent").write_text(f"MAJOR=231\nMINOR={minor}\nDEVNAME=infiniband/{name}\n")
    script = f"""
        mount --bind /opt/mad-sys /sys
        mkdir -p /dev/infiniband
        mknod -m 600 /dev/infiniband/{name} c 231 {minor}
        SYSTEMD_DEVICE_VERIFY_SYSFS=0 udevadm test --action=change /sys/{device} >&2
        stat --format='%G %a' /dev/infiniband/{name}
    """
    assert machine.run("unshare", "--mount", "sh", "-ec", script).strip() == expected
