"""Writes SnailTrail traces, and works out their critical participation by walking every path."""
import itertools
import struct
from collections import Counter

START, END, SENT, RECEIVED = range(1, 5)
TYPES = {4: "Processing", 6: "Serialization", 9: "ControlMessage", 10: "DataMessage"}
TYPES |= {11: "Unknown", 12: "Waiting"}


def pack(records):
    return b"".join(struct.pack(">Bq", 0xD3, field) for record in records for field in record)


def random_trace(draw):
    """Activities as (start, end, worker, type, operator), and messages as (sent, from, got, to).

    Times are few, so that many fall together. Activities overlap freely. A message of no length
    goes to a higher worker at even times and a lower one at odd times, so there is no cycle.
    """
    workers = draw.randint(1, 4)
    activities, messages = [], []
    for operator in range(draw.randint(2, 9)):
        start = draw.randint(0, 30)
        kind = draw.choice([4, 4, 4, 6, 12])
        activities.append(
            (start, start + draw.randint(0, 14), draw.randrange(workers), kind, operator)
        )
    for _ in range(draw.randint(0, 9) if workers > 1 else 0):
        sent, pair = draw.randint(0, 36), draw.sample(range(workers), 2)
        got = sent + draw.choice([0, 0, 1, 2, 6])
        sender, receiver = sorted(pair, reverse=sent % 2) if got == sent else pair
        messages.append((sent, sender, got, receiver))
    return activities, messages


def records_of(activities, messages, shift):
    for start, end, worker, kind, operator in activities:
        yield start + shift, worker, kind, START, -1, -1, operator
        yield end + shift, worker, kind, END, -1, -1, operator
    for number, (sent, sender, got, receiver) in enumerate(messages):
        yield got + shift, receiver, 10, RECEIVED, number, sender, -1
        yield sent + shift, sender, 10, SENT, number, receiver, -1


def worker_edges(worker, activities, messages, first, threshold):
    """As (from, worker, to, worker, type, operator)."""
    own = [each for each in activities if each[2] == worker]
    sends = {sent for sent, sender, _, _ in messages if sender == worker}
    gets = {got for _, _, got, receiver in messages if receiver == worker}
    cuts = sorted({first} | sends | gets | {time for each in own for time in each[:2]})

    def running(time):
        found = [each for each in own if each[0] <= time < each[1]]
        return max(found, key=lambda each: (each[0], each[4]))[3:] if found else None

    moved = {}
    for before, start, end in zip([None] + cuts, cuts, cuts[1:]):
        if not running(start) and end - start < threshold:
            left = before is not None and running(before) and start not in sends | gets
            right = running(end) and end not in sends | gets
            if left or right:
                moved[start] = moved[end] = (
                    (start + end) // 2 if left and right else end if left else start
                )
    for start, end in zip(cuts, cuts[1:]):
        waits = end in gets and (start in sends or start not in gets)
        label = running(start) or (12 if waits else 11, None)
        start, end = moved.get(start, start), moved.get(end, end)
        if start < end:
            yield (start, worker, end, worker, *label)


def participation(activities, messages, width, threshold):
    """{(window, by, key): CP}"""
    times = [time for each in activities for time in each[:2]] + [
        t for m in messages for t in m[::2]
    ]
    first, last = min(times), max(times)
    edges = [(*message, 10, None) for message in messages]
    for worker in range(4):
        edges += worker_edges(worker, activities, messages, first, threshold)

    shares = Counter()
    for window in range(first // width, last // width + 1):
        begin, end = max(first, window * width), min(last, (window + 1) * width)
        parts = [
            (max(begin, t0), source, min(end, t1), target, *label)
            for t0, source, t1, target, *label in edges
            if t0 < end and t1 > begin and label[0] != 12 and begin < end
        ]

        def walk(part):
            if part[2] == end:
                return [[part]]
            return [[part, *rest] for each in parts if each[:2] == part[2:4] for rest in walk(each)]

        paths = [path for part in parts if part[0] == begin for path in walk(part)]
        for t0, source, t1, target, kind, operator in itertools.chain(*paths):
            keys = {"activity": TYPES[kind], "operator": operator}
            keys |= {"worker": source} if source == target else {"link": f"{source}>{target}"}
            for by, key in keys.items():
                if key is not None and t1 > t0:
                    shares[window, by, str(key)] += (t1 - t0) / (len(paths) * (end - begin))
    return dict(shares)
