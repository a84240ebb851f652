import pytest

from lab.fabric import simulate
from lab.fat_tree import two_level

pytest.register_assert_rewrite("support")

from support import capture  # noqa: E402


@pytest.fixture
def tree():
    """Hosts 0 to 3 are on the first leaf and 4 to 7 on the second. OpenSM runs on 0 and ibscope on 1."""
    return two_level(hosts=8, leaves=2, spines=2)


@pytest.fixture
def fabric(tree):
    with simulate(tree) as running:
        yield running


@pytest.fixture(scope="session")
def selene():
    """NVIDIA's Selene, routed and then left without a subnet manager. Slow to start, so never change it."""
    with simulate(capture("ibnetdiscover/selene-compute.topo")) as running:
        running.kill_subnet_managers()
        yield running
