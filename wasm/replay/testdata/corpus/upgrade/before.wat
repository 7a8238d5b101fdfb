;; The code that blocks the run.
(data (i32.const 1024)
  "describe|complete||{'workflows':['upgrade'],'activities':[]}\n"
  "\n"
  "start upgrade|publish|{'stream':'seen'}|$\n"
  "signal go|trap\n")
