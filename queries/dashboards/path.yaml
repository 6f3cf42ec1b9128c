title: Critical path
order: 15
panels:
  - critical_path
  - makespan_by_cores
  - task_slack
