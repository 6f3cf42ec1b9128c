title: Task
order: 20
panels:
  - task_execution_details
  - task_concurrency
  - task_concurrency_recovery_only
  - task_execution_time
  - task_durations
  - task_response_time
  - task_retrieval_time
  - task_completion_percentiles
  - task_dependencies
  - task_dependents
  - resource_usage
  - task_subgraphs
