"""SIGHUP."""

import os
import signal

from support import FAST_SWEEPS, FAST_WALKS, save_topology

from lab.exporter import Exporter, watch

SUCCESSFUL = "exporter_config_last_reload_successful"
LOADED_AT = "exporter_config_last_reload_success_timestamp_seconds"


def test_good_files_take_effect_and_bad_ones_leave_the_old(tree, fabric, tmp_path):
    guid = tree.leaves[0].guid_label
    names, expected = tmp_path / "names", save_topology(fabric, tmp_path)
    names.write_text(f'{guid} "first"\n')
    cabling = expected.read_text()

    def wait_for(name, links):
        def holds(scrape):
            named = scrape.samples("port_transmit_bytes_total", guid=guid, name=name)
            return named and scrape.get("topology_expected_links") == links

        return exporter.scrape_when(holds, f"{name} and {links} expected links")

    flags = f"--node-name-map={names}", f"--topology.expected={expected}", FAST_SWEEPS, FAST_WALKS
    with watch(fabric, *flags) as exporter:
        start = wait_for("first", 12)
        assert start.value(SUCCESSFUL) == 1

        names.write_text(f'{guid} "second"\n')
        expected.write_text("nonsense\n")
        assert not exporter.reload()
        scrape = wait_for("second", 12)
        assert (scrape.value(SUCCESSFUL), scrape.value(LOADED_AT)) == (0, start.value(LOADED_AT))

        names.write_text('leaf "third"\n')
        host = f"{tree.hosts[7].guid:016x}"
        records = [
            record for record in cabling.split("\n\n") if f"caguid=0x{tree.hosts[7].guid:x}" not in record
        ]
        expected.write_text("\n".join(line for line in "\n\n".join(records).split("\n") if host not in line))
        assert not exporter.reload()
        wait_for("second", 11)
        assert f"{names}:1" in exporter.log and f"{expected}:1" in exporter.log

        names.write_text(f'{guid} "fourth"\n')
        assert exporter.reload()
        scrape = wait_for("fourth", 11)
        assert scrape.value(SUCCESSFUL) == 1 and scrape.value(LOADED_AT) > start.value(LOADED_AT)


def test_a_sighup_during_start_up_waits_and_a_reload_that_hangs_holds_up_no_stop(tmp_path):
    config = tmp_path / "web.yml"
    os.mkfifo(config)

    def open_once_it_is_read():
        try:
            return os.open(config, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            return None

    with Exporter(
        ["--local-only", "--path.sysfs=.", f"--web.config.file={config}"], tmp_path, None, 0
    ) as exporter:
        pipe = exporter.wait_until(open_once_it_is_read, "the first reading")
        exporter.send_signal(signal.SIGHUP)
        os.close(pipe)
        exporter.wait_until_listening()
        pipe = exporter.wait_until(open_once_it_is_read, "the second reading")
        assert exporter.get("/-/healthy").status == 200
        exporter.finish()
        os.close(pipe)
