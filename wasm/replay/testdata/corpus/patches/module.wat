;; A patch that the upgraded run's history lacks, and one that it records. The first's reply is passed on with the second's.
(data (i32.const 1024)
  "describe|complete||{'workflows':['patches'],'activities':[]}\n"
  "\n"
  "start patches|publish|{'stream':'seen'}|$\n"
  "start patches|patched|{'name':'old'}\n"
  "signal end|patched|{'name':'new'}\n"
  "signal end|complete||$\n")
