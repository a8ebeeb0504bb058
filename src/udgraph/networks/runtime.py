"""Opens an ONNX file as a function of arrays."""

from functools import cache
from pathlib import Path

import onnxruntime

from udgraph.manifest import reading
from udgraph.networks.arrays import Array, Inputs, Runner


def open_network(path: Path) -> Runner:
    _share_memory()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # -j uses processes.
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # Hardly two batches have the same shape.
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Opened by its path, a file can name external weights only within its own folder.
    session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    used = [argument.name for argument in session.get_inputs()]

    def run(inputs: Inputs) -> list[Array]:
        with reading(path.parent):
            return list(session.run(None, {name: inputs[name] for name in used}))

    return run


@cache
def _share_memory() -> None:
    """One pool for all networks. Each would otherwise keep the most that it ever needed."""
    onnxruntime.disable_telemetry_events()  # For a program that imported it before udgraph.
    place = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(place, onnxruntime.OrtArenaCfg(0, -1, -1, -1))
