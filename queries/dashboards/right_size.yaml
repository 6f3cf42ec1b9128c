# What stands under that report on its page, for the same runs.
page: right_size
panels:
  - request_and_use
