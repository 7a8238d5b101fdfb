;; The code that a run begins on, before its patches.
(data (i32.const 1024)
  "describe|complete||{'workflows':['patches'],'activities':[]}\n"
  "\n"
  "start patches|publish|{'stream':'seen'}|$\n")
