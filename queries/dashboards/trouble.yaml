title: Trouble
order: 10
panels:
  - failures
  - unfinished
