title: Spark
order: 12
systems: [spark]
panels:
  - spark_stages
