# Makeflow's transaction log. Categories and dependencies are in it only with --log-verbose.
# It says when a job was submitted and not when it started, so a batch system's queue counts as
# execution. The lines are those that makeflow/src/makeflow_log.c of CCTools writes.
title: Makeflow's log, NAME.makeflowlog
detect: '^# (STARTED\s\d{16}$|NODE\t\d+\t)'
time: {unit: us}
rules:
  - {match: '^(?<time>\d+) (?<task>\d+) 0(?: -?\d+){7}$', kind: attempt.ready, name: makeflow.waiting}
  - match: '^(?<time>\d+) (?<task>\d+) 1 (?<job>-?\d+)(?: \d+){6}$'
    kind: attempt.start
    name: makeflow.running
    attrs: {job_id: $job}
  - {match: '^(?<time>\d+) (?<task>\d+) 2(?: -?\d+){7}$', kind: attempt.done, name: makeflow.complete}
  - {match: '^(?<time>\d+) (?<task>\d+) 3(?: -?\d+){7}$', kind: attempt.done, name: makeflow.failed, outcome: failed}
  - {match: '^(?<time>\d+) (?<task>\d+) 4(?: -?\d+){7}$', kind: attempt.done, name: makeflow.aborted, outcome: aborted}

  - {match: '^# STARTED\s(?<time>\d+)$', kind: engine.start}
  - {match: '^# COMPLETED\s(?<time>\d+)$', kind: engine.stop, exit_code: 0}
  - {match: '^# (?:FAILED|ABORTED)\s(?<time>\d+)$', kind: engine.stop, exit_code: 1}

  # In state 2 a file exists. In the others its size is only an estimate.
  - {match: '^# FILE \d+ (?<file>.+) 2 (?<bytes>\d+)$', kind: file.def}
  - {match: '^# NODE\t(?<task>\d+)\t(?<command>.*)', kind: task.def, seq: $task, attrs: {command: $command}}
  - {match: '^# CATEGORY\t(?<task>\d+)\t(?<category>.*)', kind: task.def}
  - {match: '^# PARENTS\t(?<task>\d+)(?<all>.*)', kind: task.edge, each: $all, parent: $item}
  - {match: '^# SOURCES\t(?<task>\d+)(?<all>.*)', kind: task.reads, each: $all, file: $item}
  - {match: '^# TARGETS\t(?<task>\d+)(?<all>.*)', kind: task.writes, each: $all, file: $item}
  - match: '^# EVENT\s(?<time>\d+)\s(?<what>\S+)\s(?<amount>\d+)$'
    name: makeflow.event
    attrs: {event: $what, value: $amount}
  - ignore: '^# (?:FILE|SYMBOL|COMMAND|GC|ALLOC|CACHE|MOUNT|SANDBOX|\d)\s'

samples:
  - {line: '1772355600000000 3 1 4711 2 1 0 0 0 4', kind: attempt.start, time: '2026-03-01T09:00:00Z'}
  - {line: '1772355605000000 3 3 4711 2 0 0 1 0 4', task: 3, outcome: failed}
  - {line: "# PARENTS\t3\t1\t2", parent: 2}
