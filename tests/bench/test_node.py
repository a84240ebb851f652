"""That the comparison with node_exporter measures what it says. No speed is asserted."""

import pytest

from lab.bench import node
from lab.process import LabError

FILES = {
    "board_id": "MT_0000000001",
    "fw_ver": "20.1.2",
    "hca_type": "MT4123",
    "ports/1/state": "4: ACTIVE",
    "ports/1/phys_state": "5: LinkUp",
    "ports/1/rate": "200 Gb/sec (4X HDR)",
    "ports/1/counters/port_xmit_packets": "7",
}


@pytest.mark.values
def test_both_read_the_same_ports_and_their_files_are_counted(tmp_path, capsys):
    for name, text in FILES.items():
        path = tmp_path / "class/infiniband/mlx5_0" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    costs = node.measure(tmp_path, round_count=1)
    assert [(cost.ports, cost.file_reads) for cost in costs] == [(1, len(FILES) - 2), (1, len(FILES))]
    assert all(target.measured > 0 for target in node.targets(costs))
    node.print_costs(costs)
    assert "file reads" in capsys.readouterr().out


def test_a_folder_that_is_no_sysfs_tree_is_refused(tmp_path):
    with pytest.raises(LabError, match="no class/infiniband"):
        node.measure(tmp_path, round_count=1)
