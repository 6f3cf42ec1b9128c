# The page of one task.
page: task
panels:
  - task.facts
  - task_execution_details
  - task.related
  - task.attempts
  - task.steps
  - task.parents
  - task.children
  - task.files
  - task.events
