import psutil
import pytest

import udgraph
from tests.documents import contents, started
from udgraph.corpus.cluster import cluster_map


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps every address on loopback.
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    cluster.add_node(**node)
    yield cluster
    cluster.shutdown()


def test_ray_gives_the_same_bytes_though_a_worker_is_killed(run, parse, corpus, tmp_path, cluster):
    assert cluster.address.startswith("127.0.0.1:")
    run(*parse, corpus, "-o", "calm/")
    with started([*parse, corpus, "--ray", cluster.address], tmp_path / "out") as process:
        busy = []
        while not busy and process.poll() is None:
            ours = psutil.Process().children(recursive=True)
            busy = [child for child in ours if "ray::_call" in " ".join(child.cmdline())]
        busy[0].kill()
        message = process.communicate(timeout=200)[1]
    assert process.returncode == 0, message
    assert contents(tmp_path / "out") == contents(tmp_path / "calm")


def test_an_address_for_the_client_says_that_the_client_is_missing(monkeypatch):
    monkeypatch.setattr("udgraph.corpus.cluster.find_spec", lambda _: None)
    with pytest.raises(udgraph.UdgraphError, match=r'pip install "ray\[client\]"'):
        next(cluster_map(str, [1], "ray://127.0.0.1:1"))
