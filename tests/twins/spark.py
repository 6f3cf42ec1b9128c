"""One real Spark run on local[4] with a planted cause of delay: spark.py CASE SIDE FOLDER

SIDE is `bad` or `fix`. It needs conda-forge's pyspark, and Java.
"""
import os
import random
import sys
import time
from pathlib import Path

from pyspark import SparkConf, SparkContext, TaskContext

CASE, SIDE, FOLDER = sys.argv[1], sys.argv[2], Path(sys.argv[3]).resolve()
IS_BAD = SIDE == "bad"
chance = random.Random(CASE)


def uneven(count, median):
    return [median * chance.lognormvariate(0, 0.25) for _ in range(count)]


def sleep_through(seconds):
    """One stage, with a task for each of some lengths of time."""
    spark.parallelize(seconds, len(seconds)).foreach(time.sleep)


def spark_healthy():
    sleep_through(uneven(40, 1.2))
    sleep_through(uneven(32, 1))


def spark_straggler():
    """A task of the second stage takes 12 s, with the same input as the others."""
    sleep_through(uneven(24, 1))
    second = uneven(24, 1)
    second[17] = 12 if IS_BAD else second[17]
    sleep_through(second)


def spark_bytes():
    """Every partition has as many records, but one has records 30 times as large."""
    sizes = [30_000 if key == 11 else 1000 for key in range(16)] if IS_BAD else [45_000 // 16] * 16

    def make(number):
        time.sleep(0.02)
        return number % 16, os.urandom(sizes[number % 16])

    records = spark.parallelize(range(800), 16).map(make).partitionBy(16, lambda key: key)
    records.foreach(lambda record: time.sleep(len(record[1]) / 100_000))


def spark_retries():
    """Every second task fails at the end of its first try."""

    def work(numbered):
        time.sleep(numbered[1])
        if IS_BAD and numbered[0] % 2 and TaskContext.get().attemptNumber() == 0:
            raise RuntimeError("planted")

    spark.parallelize(list(enumerate(uneven(40, 1.5))), 40).foreach(work)


logs = FOLDER / f"{CASE}-{SIDE}"
logs.mkdir(parents=True)
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
settings = {
    "spark.eventLog.enabled": "true",
    "spark.eventLog.dir": str(logs),
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.ui.enabled": "false",
}
spark = SparkContext("local[4,2]", CASE, conf=SparkConf().setAll(settings.items()))
spark.setLogLevel("OFF")
globals()[CASE]()
spark.stop()
