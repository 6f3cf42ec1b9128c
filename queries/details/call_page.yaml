# The page of one call.
page: call
panels:
  - call.around
