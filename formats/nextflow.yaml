# Nextflow's trace file, from -with-trace. It has a row for each attempt, written when that ends.
# The fields are those of https://docs.seqera.io/nextflow/reference/config/trace
title: Nextflow's trace file
columns: [task_id, status, name|process, submit|start]
free_text: [name, tag, script, env]
missing: ['-']
time: {durations: ms} # with trace.raw
outcomes: {open: NEW}
rules:
  # Its times are those of the run that it was cached by.
  - where: {task_id: '[\d.]+', status: CACHED, name: &name '(?s)(?<step>.*?)(?: \(.*\))?'}
    kind: task.def
    try: 1
    task: ${name|task_id}
    category: ${process|step}
    attrs: {state: succeeded}

  # A retry has a new task_id and the same name, which is the process and then its tag or number.
  # But tasks may share a tag, too. Only `realtime` is measured around the task's own command.
  - where: {task_id: '[\d.]+', name: *name}
    kind: attempt
    name: nextflow.task
    task: ${name|task_id}
    category: ${process|step}
    try: $attempt
    worker: $hostname
    ready: $submit
    dispatch: $start
    end: $complete
    elapsed: $duration
    duration: $realtime
    outcome: $status
    exit_code: $exit
    cores: $cpus
    request: {cores: $cpus, memory_bytes: $memory, disk_bytes: $disk, wall_s: $time, gpus: $accelerator}
    usage:
      cpu_pct: ${%cpu}
      memory_bytes: ${peak_rss|rss}
      read_bytes: $rchar
      written_bytes: $wchar
    attrs: {hash: $hash, job_id: $native_id, queue: $queue}

samples:
  - task_id,name,status,exit,submit,duration,realtime,%cpu,peak_rss
  - line: 7,ALIGN (liver),FAILED,137,2026-03-01 09:00:00.250,1m 5s,58.5s,180.2%,1.5 GB
    task: ALIGN (liver)
    category: ALIGN
    ready: 2026-03-01T09:00:00.25Z
    elapsed: 65
    outcome: failed
  - {line: '8,INDEX,CACHED,0,2026-02-27 16:10:00.000,4s,3s,99%,20 MB', kind: task.def}
