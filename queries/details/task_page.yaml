# The page of one task.
page: task
panels:
  - task.facts
  - task.attempts
  - task.steps
  - task.parents
  - task.children
  - task.files
  - task.events
