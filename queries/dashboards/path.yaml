title: Critical path
order: 15
panels:
  - critical_path
  - makespan_bounds
  - makespan_by_cores
  - task_slack
