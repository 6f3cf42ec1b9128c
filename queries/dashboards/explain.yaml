title: Why
order: 1
panels:
  - makespan_breakdown
  - explain
  - makespan_bounds
