"""`map` on a Ray cluster. Only the driver reads and writes, so no shared disk is needed."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import Any

from udgraph.errors import UdgraphError, first_line, require_extra
from udgraph.parallel import in_order

_RETRIES = 3


def cluster_map(job: Callable[[Any], Any], items: Iterable[Any], address: str) -> Iterator[Any]:
    require_extra("ray", "--ray", "ray")
    if address.startswith("ray://") and find_spec("grpc") is None:
        raise UdgraphError(
            f"{address} needs Ray's client, which is not installed. "
            'Run: pip install "ray[client]". Or, on a machine of the cluster, give --ray auto.'
        )
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"  # For `--ray local`, which starts a cluster.
    import ray

    def cores() -> int:
        return max(int(ray.cluster_resources().get("CPU", 1)), 1)

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise UdgraphError(
            f"no Ray cluster answers at {address}. Give --ray the address that `ray start` printed."
        ) from error
    try:
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_call)
        yield from in_order(lambda item: task.remote(job, item).future(), items, cores)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        raise UdgraphError(
            f"the cluster failed: {first_line(cause)} Check that each machine has "
            "this udgraph and this model, and run the same command to go on."
        ) from error
    finally:
        ray.shutdown()


def _call(job: Callable[[Any], Any], item: Any) -> Any:
    return job(item)
