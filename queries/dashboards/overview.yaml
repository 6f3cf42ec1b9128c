# The chart beside a run's findings is the first of these that its logs can fill.
page: overview
order: 1
panels:
  - task_execution_details
  - activity_graph
  - call_tree
  - function_profile
