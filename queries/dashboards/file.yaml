title: File
order: 50
panels:
  - file_sizes
  - file_concurrent_replicas
  - file_retention_time
  - file_transferred_size
  - file_created_size
