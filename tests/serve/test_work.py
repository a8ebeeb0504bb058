"""The scheduler, and the tasks that it runs."""

import asyncio
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from threading import Event

import pytest

import udgraph
from tests.notation import conllu
from udgraph.conllu.ranges import write_ranges
from udgraph.models.catalogue import installed_models
from udgraph.parse.pipeline import ParseOptions, numbered
from udgraph.serve.routes.formats import OutputFormat, read_text
from udgraph.serve.work.scheduler import Scheduler, Worker
from udgraph.serve.work.tasks import Parse, parsed

SENTENCES = "Ann doesn't want to sing. The cafe\u0301 that Dr. Bob likes closed\r\nin May! "
LINES = "Floods close roads\n- Open the lid\n- Add two eggs\nIt is an inter-\nnational firm.\n"


@dataclass(frozen=True)
class Count:
    """Gives each item the size of its batch."""

    kind: str = "count"

    def size(self, item):
        return len(item)

    def prepare(self):
        pass

    def __call__(self, items):
        if "bad" in items:
            raise udgraph.InputError("bad")
        return [(item, len(items)) for item in items]


def scheduled(*requests):
    """Each request is a function of the scheduler. All arrive at once."""

    async def collect(slices):
        return [result async for results in slices for result in results]

    async def main(scheduler):
        asked = [asyncio.create_task(collect(request(scheduler))) for request in requests]
        feeding = asyncio.create_task(scheduler.run())
        outcomes = await asyncio.gather(*asked, return_exceptions=True)
        feeding.cancel()
        return outcomes

    with closing(Scheduler(1)) as scheduler:
        return asyncio.run(main(scheduler))


def counting(*items, kind="count"):
    return lambda scheduler: scheduler.map(Count(kind), list(items))


def test_waiting_requests_of_one_kind_share_a_batch():
    outcomes = scheduled(counting("a"), counting("b", kind="other"), counting("c", "d"))
    assert outcomes == [[("a", 3)], [("b", 1)], [("c", 3), ("d", 3)]]


def test_clients_that_ask_again_share_a_batch_however_quick_the_last_was(monkeypatch):
    for name in ("_REQUEST_SECONDS", "_SLICE_SECONDS"):
        monkeypatch.setattr(f"udgraph.serve.work.scheduler.{name}", 60)

    async def client(pause, scheduler):
        await scheduler.run_one(Count(), "first", is_slow=False)
        await asyncio.sleep(pause)
        yield [await scheduler.run_one(Count(), "second", is_slow=False)]

    clients = [partial(client, pause) for pause in (0.01, 0.03, 0.05)]
    assert scheduled(*clients) == [[("second", 3)]] * 3


@pytest.mark.parametrize(
    ("item", "error"), [("bad", udgraph.InputError), ("fatal", BrokenExecutor)]
)
def test_a_request_that_fails_spares_its_batch(monkeypatch, item, error):
    async def fragile(worker, task, slices, run=Worker.run):
        if ["fatal"] in slices:
            raise BrokenExecutor
        return await run(worker, task, slices)

    monkeypatch.setattr(Worker, "run", fragile)
    before, failed, after = scheduled(counting("a"), counting(item), counting("b"))
    assert (before, type(failed), after) == ([("a", 1)], error, [("b", 1)])


def test_slow_work_holds_up_no_other_request():
    answered = Event()

    class Waiting(Count):
        def __call__(self, items):
            return [answered.wait(60)]

    async def slow(scheduler):
        yield [await scheduler.run_one(Waiting(), "a", is_slow=True)]

    async def short(scheduler):
        await asyncio.sleep(0.01)
        yield [await scheduler.run_one(Count(), "b", is_slow=False)]
        answered.set()

    assert scheduled(slow, short) == [[True], [("b", 1)]]


@pytest.mark.parametrize("model", ["en-fast", "multi"])
def test_a_paragraph_in_slices_parses_as_a_whole_one(monkeypatch, model):
    if model not in installed_models():
        pytest.skip(f"needs the model {model}")
    monkeypatch.setattr(Scheduler, "slice_size", lambda *_: 100)
    text = f"Short.\n\n {SENTENCES * 35}\n\n{'a' * 500}\n\n{LINES * 8}"
    output, sizes = OutputFormat(ranges=True), []

    async def request(scheduler):
        task = Parse(ParseOptions((model,), "en"), view=output)
        async for part in parsed(scheduler, task, read_text(text, "")):
            sizes.append(len(part))
            yield part

    (written,) = scheduled(request)
    whole = udgraph.load(model, language="en")(text)
    assert output.joined(numbered(written)) == conllu(*map(write_ranges, whole))
    assert max(sizes) < 10 < len(sizes)
