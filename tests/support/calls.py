"""Writes function traces whose every call is known."""
import json
import random
import struct
from collections import namedtuple

Call = namedtuple("Call", "rank function index start end exclusive is_slowed")

EPOCH_US = 1_700_000_000_000_000
FUNCTIONS = ["main", "step", "walk", "solve", "pack"]
INIT, CLOSE, SEND, RECEIVE, HEAP, HOST = 60000, 60003, 60007, 60008, 50, 51


def simulate(ranks, steps, seed=0):
    """For each rank its marks (microseconds, "B" or "E" or "C", name or value), and all calls."""
    draw, marks, calls = random.Random(seed), [], []
    for rank in range(ranks):
        own, now, seen = [], [rank], dict.fromkeys(FUNCTIONS, 0)

        def call(function, inside=()):
            start, index = now[0], seen[function]
            seen[function] += 1
            is_slowed = function == "solve" and draw.random() < 0.002
            exclusive = draw.randint(30, 45) * (20 if is_slowed else 1)
            own.append((start, "B", function))
            if function == "solve":
                own.append((start, "C", draw.randint(1, 1000)))
            now[0] += exclusive
            for each in inside:
                call(*each)
            own.append((now[0], "E", function))
            calls.append(Call(rank, function, index, start, now[0], exclusive, is_slowed))

        call("main", [("step", [("walk", [("walk", [("solve",)])]), ("pack",)])] * steps)
        marks.append(own)
    return marks, calls


def chrome(marks):
    events = [
        {"ph": "C", "name": "heap", "pid": rank, "ts": at, "args": {"used": what}}
        if phase == "C"
        else {"ph": phase, "name": what, "pid": rank, "tid": 0, "ts": at}
        for rank, own in enumerate(marks)
        for at, phase, what in own
    ]
    return '{"traceEvents":[\n' + ",\n".join(map(json.dumps, events)) + "\n]}\n"


def envelope(partner, tag, size):
    low = size & 0xFFFF | (tag & 0xFF) << 16 | (partner & 0xFF) << 24
    return low | size >> 16 << 32 | tag >> 8 << 48 | partner >> 8 << 56


def tau(marks, order="<", ranks=None):
    """The files of TAU's own format. A mark may also be SEND or RECEIVE with an envelope."""
    files = {}
    for rank, own in zip(ranks or range(len(marks)), marks):
        names = [f'{n} TAU_USER 0 "{name} " EntryExit' for n, name in enumerate(FUNCTIONS, 1)]
        names += [f'{HEAP} TAUEVENT 0 "heap.used" TriggerValue']
        names += [f'{HOST} TAUEVENT 0 "Hostname | node{rank}" TriggerValue']
        files[f"events.{rank}.edf"] = f"{len(names)} dynamic_trace_events\n# Id\n" + "\n".join(
            names
        )
        records = [(INIT, 3, 0), (HOST, 0, 0), (HOST, 1, 0), (HOST, 0, 0)]
        for at, phase, what in own:
            if phase == "C":
                records += [(HEAP, 0, at), (HEAP, what, at), (HEAP, 0, at)]
            elif phase in ("B", "E"):
                records.append((FUNCTIONS.index(what) + 1, 1 if phase == "B" else -1, at))
            else:
                records.append((phase, what, at))
        records.append((CLOSE, 0, own[-1][0]))
        files[f"tautrace.{rank}.0.0.trc"] = b"".join(
            struct.pack(f"{order}iHHqQ", event, rank, 0, value, EPOCH_US + at)
            for event, value, at in records
        )
    return files
