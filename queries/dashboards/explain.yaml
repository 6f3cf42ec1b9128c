title: Why
order: 1
panels:
  - makespan_breakdown
  - what_if
