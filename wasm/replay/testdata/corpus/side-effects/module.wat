;; Side effects, whose replies are the recorded bytes, and calls that the host turns down.
(data (i32.const 1024)
  "describe|complete||{'workflows':['side-effects'],'activities':[]}\n"
  "\n"
  "start side-effects|side_effect||{ 'spaced' : [1.0, '<é>'] }\n"
  "start side-effects|side_effect||$\n"
  "start side-effects|replaying\n"
  "start side-effects|activity|{'name':' '}|[]\n"
  "start side-effects|activity|{'name':'a'}|{}\n"
  "start side-effects|answer||1\n"
  "start side-effects|complete||$\n")
