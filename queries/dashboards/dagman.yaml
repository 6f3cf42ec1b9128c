title: DAGMan
order: 30
systems: [dagman, pegasus, netlogger]
panels:
  - dagman_delay
  - pegasus_breakdown
  - pegasus_summary
  - pegasus_jobs
