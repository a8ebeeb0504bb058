"""The training loop: schedule, progress, checkpoints and the best epoch."""

import os
import random
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor, nn

from udgraph.files import replacing
from udgraph.models.networks.runtime import Array, Inputs, Runner

Scores = dict[str, float]

OVERALL = "Overall"
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

_WARM_UP_SHARE = 0.04
_CHECKPOINT_SECONDS = 180
_GRADIENT_LIMIT = 2.0

# oneDNN compiles kernels for each shape of batch. With its usual cache of 1,024 it forgets them
# before they come up again.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")


class TrainingTask(Protocol):
    """A network with its data."""

    name: str

    @property
    def network(self) -> nn.Module: ...

    def parameter_groups(self) -> list[dict[str, Any]]:
        """For the optimisers. The group of a `table` is marked `sparse`."""

    def batches(self, epoch: int, generator: random.Random) -> Sequence[Any]: ...

    def loss(self, batch: Any) -> Tensor: ...

    def evaluate(self) -> Scores:
        """Scores on the development data. `Overall` picks the best epoch."""


def fit(task: TrainingTask, epochs: int, seed: int, folder: Path) -> Scores:
    """Train, going on from a checkpoint in `folder` if there is one, and keep the best epoch."""
    console = Console(stderr=True, highlight=False, soft_wrap=True)
    network = task.network.to(DEVICE)
    optimizers = _optimizers(task)
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    peak_rates = [group["lr"] for group in groups]
    dense = [weights for group in optimizers[0].param_groups for weights in group["params"]]
    latest, best = folder / f"{task.name}-latest.pt", best_weights(folder, task.name)
    state: dict[str, Any] = {"epoch": 0, "step": 0, "best": {}}
    if latest.exists():
        saved = torch.load(latest, DEVICE, weights_only=True)
        network.load_state_dict(saved["network"])
        for optimizer, moments in zip(optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(moments)
        groups = [group for optimizer in optimizers for group in optimizer.param_groups]
        state = saved["state"]
        console.print(f"{task.name}: resuming after {state['epoch']} of {epochs} epochs")

    def checkpoint() -> float:
        moments = [optimizer.state_dict() for optimizer in optimizers]
        _save({"network": network.state_dict(), "optimizers": moments, "state": state}, latest)
        return time.monotonic()

    saved_at = time.monotonic()
    for epoch in range(state["epoch"], epochs):
        started = time.monotonic()
        title = f"{task.name}: epoch {epoch + 1}/{epochs}"
        batches = task.batches(epoch, random.Random(f"{seed} {epoch}"))
        network.train()
        steps = range(state["step"], len(batches))
        for step in track(
            steps, title, console=console, transient=True, disable=not console.is_terminal
        ):
            # Seeded by its place, a step has the same dropout in a run that was resumed.
            torch.manual_seed(hash((seed, epoch, step)))
            done = (epoch + (step + 0.5) / len(batches)) / epochs
            for group, peak in zip(groups, peak_rates, strict=True):
                group["lr"] = peak * min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))
            network.zero_grad()
            with torch.autocast(DEVICE.type, torch.bfloat16, enabled=_has_bfloat16()):
                loss = task.loss(batches[step])
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(dense, _GRADIENT_LIMIT)
            for optimizer in optimizers:
                optimizer.step()
            state["step"] = step + 1
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                saved_at = checkpoint()
                if not console.is_terminal:
                    console.print(f"{title}, batch {step + 1}/{len(batches)}")
        network.eval()
        scores = task.evaluate()
        if scores[OVERALL] >= state["best"].get(OVERALL, 0):
            state["best"] = scores
            _save(network.state_dict(), best)
        state |= {"epoch": epoch + 1, "step": 0}
        saved_at = checkpoint()
        shown = "  ".join(f"{name} {100 * score:.2f}" for name, score in scores.items())
        console.print(f"{title}  {shown}  ({time.monotonic() - started:.0f} s)")
    load_weights(network, best)
    return dict(state["best"])


def _optimizers(task: TrainingTask) -> list[torch.optim.Optimizer]:
    groups = task.parameter_groups()
    return [
        torch.optim.AdamW(
            [g for g in groups if not g.get("sparse")], betas=(0.9, 0.98), fused=True
        ),
        torch.optim.SparseAdam([g for g in groups if g.get("sparse")], betas=(0.8, 0.98)),
    ]


def best_weights(folder: Path, name: str) -> Path:
    return folder / f"{name}-best.pt"


def load_weights(network: nn.Module, path: Path) -> None:
    network.load_state_dict(torch.load(path, DEVICE, weights_only=True))
    network.eval()


def tensors(arrays: Inputs) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(DEVICE) for name, array in arrays.items()}


def runner(forward: Callable[[dict[str, Tensor]], Sequence[Tensor]]) -> Runner:
    """A PyTorch network behind the interface of an exported one."""

    @torch.no_grad()
    def run(inputs: Inputs) -> list[Array]:
        return [output.cpu().numpy() for output in forward(tensors(inputs))]

    return run


@cache
def _has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16, which is slower than float where emulated."""
    if DEVICE.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def _save(content: Any, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as stream:
        torch.save(content, stream)
