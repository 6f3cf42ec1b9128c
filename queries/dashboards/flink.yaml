title: Flink
order: 12
systems: [flink]
panels:
  - flink_vertices
