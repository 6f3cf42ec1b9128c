title: Activities
order: 15
panels:
  - activity_graph
  - critical_participation by=activity zeros=true
  - critical_participation by=worker zeros=true
  - critical_participation by=operator zeros=true
  - critical_participation by=link zeros=true
