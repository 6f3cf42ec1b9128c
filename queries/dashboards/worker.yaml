title: Worker
order: 40
panels:
  - worker_storage_consumption
  - worker_storage_consumption_percentage
  - worker_concurrency
  - worker_lifetime
  - worker_executing_tasks
  - worker_waiting_retrieval_tasks
  - worker_incoming_transfers
  - worker_outgoing_transfers
  - busy_shares
