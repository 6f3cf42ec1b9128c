# Slurm's accounting. With -D, the earlier attempts of a job that was requeued are there too:
#   sacct -P -D -o JobID,JobName,State,ExitCode,Submit,Eligible,Start,End,Elapsed,NodeList,AllocCPUS,ReqMem,MaxRSS,NTasks,TotalCPU
# The fields and states are those of https://slurm.schedmd.com/sacct.html
title: Slurm's sacct output
system: slurm
columns: [JobID|JobIDRaw, State, Submit|Start]
free_text: [JobName, SubmitLine, Comment, AdminComment, SystemComment, Constraints, WorkDir, Extra]
missing: [Unknown, None, None assigned, INVALID, UNLIMITED, Partition_Limit]
decimal: '.'
# Without -P, a word that is too long for its column ends in +.
outcomes:
  succeeded: COMPLETED
  failed: FAILED|TIMEOUT|OUT_OF_ME.*|DEADLINE|BOOT_FAIL|SPECIAL_E.*
  cancelled: CANCELLED.*|REVOKED
  lost: NODE_FAIL|PREEMPTED|REQUEUE.*
  open: PENDING|RUNNING|SUSPENDED|COMPLETING|CONFIGURI.*|STOPPED|STAGE_OUT|SIGNALING|RESV_DEL_.*|EXPEDITING
  continued: RESIZING
rules:
  # Memory is measured for each step, and a job's steps follow it. These steps have one task.
  - where: {JobID|JobIDRaw: '(?<job>\d[^.\s]*)\.(?:b|e|i).*'}
    events:
      - {kind: attempt.usage, name: slurm.step, task: $job, usage: {memory_bytes: $MaxRSS}}

  # MaxRSS is that of a step's largest task. Without NTasks, it may have had one on each core.
  - where: {JobID|JobIDRaw: '(?<job>\d[^.\s]*)\..+'}
    kind: attempt.usage
    name: slurm.step
    task: $job
    usage:
      memory_bytes: [$MaxRSS * $NTasks, $MaxRSS]
      memory_at_most_bytes: ['$MaxRSS * ${NTasks|AllocCPUS|NCPUS}']

  - where: {JobID|JobIDRaw: '\d\S*\+'}
    refuse: its JobID is cut short, so it may be a job or a step; give sacct -P

  # The jobs of an array that have not started share one row.
  - where: {JobID: '(?<array>\d+)_\[(?<indices>[^]%]*).*'}
    kind: attempt
    name: slurm.job
    range: $indices
    task: ${array}_$item
    category: $JobName
    submitted: $Submit
    end: $End
    outcome: $State
    attrs: &attrs {partition: $Partition, user: $User, account: $Account}

  # ExitCode is CODE:SIGNAL, where 125 stands for no signal but a lack of memory. Before 21.08,
  # ReqMem ends in n if it is for each node and in c if for each core. 0 is all that there is.
  - where:
      JobID|JobIDRaw: '\d\S*'
      ExitCode: '0:125|0:(?<signal>[1-9]\d*)|(?<code>\d+)(?::\d*)?|.*'
      ReqMem: '0\D*|(?<per_core>[\d.]+[KMGTP])c|(?<per_node>[\d.]+[KMGTP])n|(?<memory>[\d.]+[KMGTP])|.*'
      AllocTRES|ReqTRES: '.*gres/gpu=(?<gpus>\d+).*|.*'
    kind: attempt
    name: slurm.job
    task: ${JobID|JobIDRaw}
    category: $JobName
    worker: $NodeList
    submitted: $Submit
    ready: $Eligible
    start: $Start
    end: $End
    duration: ${ElapsedRaw|Elapsed}
    paused: $Suspended
    outcome: $State
    exit_code: [-$signal, $code]
    cores: ${AllocCPUS|NCPUS}
    request:
      cores: $ReqCPUS
      memory_bytes: [$memory, '$per_core * ${AllocCPUS|NCPUS|ReqCPUS}', $per_node * $NNodes, $per_node]
      wall_s: $Timelimit
      gpus: $gpus
    usage: {cpu_s: $TotalCPU}
    attrs: *attrs

samples:
  - JobID|JobName|State|ExitCode|Submit|Start|End|MaxRSS
  - line: 12_3|align|CANCELLED by 1001|0:15|2026-03-01T09:00:00|2026-03-01T09:05:00|2026-03-01T10:00:00|
    task: 12_3
    start: 2026-03-01T09:05:00Z
    outcome: cancelled
    exit_code: -15
  - {line: '12_3.batch|batch|CANCELLED|0:15|||Unknown|3040K', kind: attempt.usage, task: 12_3}
  - {line: '13_[1-9:4%2]|plot|PENDING|0:0|2026-03-01T09:00:00|Unknown|Unknown|', task: 13_9, outcome: open}
