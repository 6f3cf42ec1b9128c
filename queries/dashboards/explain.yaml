title: Why
order: 1
panels:
  - makespan_breakdown
  - explain with_notes=true
  - what_if
