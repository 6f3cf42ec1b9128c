# The page that compares. Reports on one run are overlaid at its end.
page: compare
panels:
  - compare_summary
  - compare
  - compare_makespan
  - compare_measures
  - compare_setup
  - critical_path
  - task_concurrency
  - task_completion_percentiles
  - task_execution_time
  - worker_concurrency
  - busy_shares
