;; The fixed code, which gets the signal that blocked the run and the one that waited behind it.
(data (i32.const 1024)
  "describe|complete||{'workflows':['upgrade'],'activities':[]}\n"
  "\n"
  "start upgrade|publish|{'stream':'seen'}|$\n"
  "signal go|publish|{'stream':'seen'}|$\n"
  "signal end|complete||$\n")
