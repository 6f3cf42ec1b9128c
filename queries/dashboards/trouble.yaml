title: Trouble
order: 10
panels:
  - failures sub_workflows=true
  - unfinished
