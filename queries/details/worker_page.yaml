# The page of one worker.
page: worker
panels:
  - worker.facts
  - worker.attempts
  - worker.replicas
  - worker.events
