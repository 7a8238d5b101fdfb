;; Signals before and after the start.
(data (i32.const 1024)
  "describe|complete||{'workflows':['signals'],'activities':[]}\n"
  "\n"
  "start signals|backlog|{'signals':1,'bytes':8,'listening':['add','end']}\n"
  "start signals|publish|{'stream':'seen'}|$\n"
  "signal add|publish|{'stream':'seen'}|$\n"
  "signal end|complete||$\n")
