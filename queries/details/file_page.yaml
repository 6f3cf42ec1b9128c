# The page of one file.
page: file
panels:
  - file.facts
  - file.tasks
  - file.replicas
  - file.events
