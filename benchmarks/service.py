"""`udgraph serve` beside `parse` and the library, on Linux: python -m benchmarks.service [PART...]

The parts are throughput, latency, fairness and memory. All use `en-fast` on one core.
"""

import asyncio
import os
import re
import statistics
import sys
import tempfile
import time
from itertools import cycle, islice
from urllib.parse import urlencode

import psutil

import udgraph
from support.corpora import COMMAND, print_table, raw_text, sentences_of
from support.processes import run, saved
from support.serving import ALL_STEPS, FORM, HOST, serving

MODEL = "en-fast"
CLIENTS = 16
REQUESTS = 50_000
ANSWER = re.compile(rb"HTTP/1.1 (200 .*\\t0:root|400 .*This text is in)", re.DOTALL)
"""The service tells each text's language, and refuses the few that it takes for foreign."""


def load(server, texts):
    """Each client sends its next text once it has an answer, over a new connection, as Udapi."""
    remaining = iter(texts)

    async def client():
        for text in remaining:
            body = urlencode({"data": text, **ALL_STEPS})
            head = f"Content-Type: {FORM['Content-Type']}\r\nContent-Length: {len(body)}"
            reader, writer = await asyncio.open_connection(HOST, server.port)
            request = f"POST /process HTTP/1.1\r\nHost: {HOST}\r\nConnection: close\r\n{head}"
            writer.write(f"{request}\r\n\r\n{body}".encode())
            assert ANSWER.match(await reader.read())
            writer.close()

    async def clients():
        await asyncio.gather(*(client() for _ in range(CLIENTS)))

    asyncio.run(clients())


def cpu_of(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def seconds(call, *arguments, **options):
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def throughput(server, sentences):
    """Neither side's start is counted, and neither has seen the text before."""
    words, command = sum(len(s.words) for s in sentences), [*COMMAND, "parse", "-m", MODEL]
    start = run(command, saved("one.txt", "Ann sings.")).cpu
    peer = run(command, saved("text.txt", raw_text(sentences))).cpu - start
    before, clients_before = cpu_of(server), time.process_time()
    load(server, [sentence.text for sentence in sentences])
    ours, clients = cpu_of(server) - before, time.process_time() - clients_before
    yield (
        f"{CLIENTS} clients of single sentences, against `parse`",
        f"{peer / ours:.2f} of its speed; {peer / (ours + clients):.2f} counting the clients' time",
        f"{words / ours:,.0f} and {words / peer:,.0f} words a CPU second",
    )


def latency(server, sentences):
    parser, texts = udgraph.load(MODEL, language="en"), [s.text for s in sentences[::20]]
    parser(raw_text(sentences[:200]))
    pairs = [
        (seconds(server.result, t, model="en", **ALL_STEPS), seconds(parser, t)) for t in texts
    ]
    ours, peer = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    yield (
        "A lone sentence, against the library's call",
        f"{ours / peer:.2f} times the time",
        f"{ours:.1f} and {peer:.1f} ms, median wall",
    )


def fairness(server, sentences):
    long = server.begin(" ".join(sentence.text for sentence in sentences[:2000]), **ALL_STEPS)
    server.wait_for_requests(1)
    started, waits = time.perf_counter(), []
    while server.requests():
        waits.append(seconds(server.result, "Ann wants to sing.", **ALL_STEPS))
    whole = time.perf_counter() - started
    long.close()
    yield (
        "A sentence, beside one paragraph of 2,000",
        f"{statistics.median(waits) / whole:.3f} of the paragraph's time",
        f"{statistics.median(waits):.2f} s, at most {max(waits):.2f}, and {whole:.1f} s, wall",
    )


def memory(server, sentences):
    """A number makes each text new, so that no cache can hide a leak."""
    short = [s.text for s in sentences_of("en_ewt", "train") if len(s.words) <= 12]
    texts = (f"{text} {number}" for number, text in enumerate(cycle(short)))
    sizes = []
    for _ in range(5):
        load(server, islice(texts, REQUESTS // 5))
        sizes.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    yield (
        f"Memory after {REQUESTS:,} requests, against {REQUESTS // 5:,}",
        f"{sizes[-1] / sizes[0]:.2f} times",
        f"{', '.join(f'{size:.0f}' for size in sizes)} MB",
    )


def main(names):
    sentences, core = sentences_of("en_ewt", "dev", "test"), max(os.sched_getaffinity(0))
    parts = [p for p in (throughput, latency, fairness, memory) if p.__name__ in names or not names]
    with (
        tempfile.TemporaryDirectory() as folder,
        serving("-m", MODEL, preexec_fn=lambda: os.sched_setaffinity(0, [core])) as server,
    ):
        os.chdir(folder)
        rows = [row for part in parts for row in part(server, sentences)]
    print_table(["What", "Ratio", "In this run"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
