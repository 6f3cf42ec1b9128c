title: Functions
order: 13
panels:
  - call_tree
  - anomalies
  - function_profile
  - counter_summary
