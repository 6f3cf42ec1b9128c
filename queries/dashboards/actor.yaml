title: Actors
order: 13
panels:
  - actor_graph
  - actor_firings
  - token_queues
  - port_tokens
  - token_buildup
