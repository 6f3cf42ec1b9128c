title: the log of our render farm
time: {zone: Europe/Paris}
rules:
  - match: '^(?<time>\S+ \S+) queued (?<task>\S+) \((?<category>\w+)\)$'
    kind: attempt.ready
  - match: '^(?<time>\S+ \S+) (?<worker>\S+) takes (?<task>\S+)$'
    kind: attempt.start
  - match: '^(?<time>\S+ \S+) (?<task>\S+) exits with (?<exit_code>\d+)$'
    kind: attempt.end
  - ignore: '^\S+ \S+ heartbeat'
samples:
  - {line: '2026-03-01 10:00:05 gpu1 takes shot-1', worker: gpu1, time: '2026-03-01T09:00:05Z'}
