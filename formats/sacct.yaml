# Slurm's accounting. With -D, the earlier attempts of a job that was requeued are there too:
#   sacct -P -D -o JobID,JobName,State,ExitCode,Submit,Eligible,Start,End,NodeList,AllocCPUS,ReqMem,MaxRSS,TotalCPU
# The fields and states are those of https://slurm.schedmd.com/sacct.html
title: Slurm's sacct -P, with the columns JobID, State, and Submit or Start
system: slurm
columns: [JobID|JobIDRaw, State, Submit|Start]
missing: [Unknown, None, None assigned, INVALID]
outcomes:
  succeeded: COMPLETED
  failed: FAILED|TIMEOUT|OUT_OF_ME.*|DEADLINE|BOOT_FAIL|SPECIAL_EXIT
  cancelled: CANCELLED.*|REVOKED
  lost: NODE_FAIL|PREEMPTED|REQUEUE.*|RESIZING
  open: PENDING|RUNNING|SUSPENDED|COMPLETING|CONFIGURING|STOPPED|STAGE_OUT
rules:
  # Memory is measured for each step, and a job's steps follow it.
  - where: {JobID: '(?<job>[^.]+)\..+'}
    events: &step
      - {kind: attempt.usage, name: slurm.step, task: $job, usage: {memory_bytes: $MaxRSS}}
  - where: {JobIDRaw: '(?<job>[^.]+)\..+'}
    events: *step

  # Before 21.08, ReqMem ends in n if it is for a node and in c if for a core, which is left out.
  - where: {ExitCode: '(?<code>\d*):?\d*', ReqMem: '(?:(?<memory>[\d.]+[KMGTP])n?|.*)'}
    kind: attempt
    name: slurm.job
    task: ${JobID|JobIDRaw}
    category: $JobName
    worker: $NodeList
    ready: ${Eligible|Submit}
    start: $Start
    end: $End
    duration: ${ElapsedRaw|Elapsed}
    outcome: $State
    exit_code: $code
    cores: ${AllocCPUS|NCPUS}
    request: {cores: $ReqCPUS, memory_bytes: $memory}
    usage: {cpu_s: $TotalCPU}
    attrs: {partition: $Partition, user: $User, account: $Account}

samples:
  - JobID|JobName|State|ExitCode|Submit|Start|End|MaxRSS
  - line: 12_3|align|CANCELLED by 1001|0:15|2026-03-01T09:00:00|2026-03-01T09:05:00|2026-03-01T10:00:00|
    task: 12_3
    start: 2026-03-01T09:05:00Z
    outcome: cancelled
  - {line: '12_3.batch|batch|CANCELLED|0:15|||Unknown|3040K', kind: attempt.usage, task: 12_3}
  - {line: '13|plot|PENDING|0:0|2026-03-01T09:00:00|Unknown|Unknown|', outcome: open}
