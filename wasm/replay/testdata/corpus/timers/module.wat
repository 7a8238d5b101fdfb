;; A timer that fires, one that is replaced by an earlier one, and a run that times out while it sleeps.
(data (i32.const 1024)
  "describe|complete||{'workflows':['timers','overdue'],'activities':[]}\n"
  "\n"
  "start timers|sleep|20\n"
  "wake 1|publish|{'stream':'seen'}|$\n"
  "wake 1|sleep|3600000\n"
  "signal hurry|sleep|20\n"
  "wake 2|complete||$\n"
  "\n"
  "start overdue|publish|{'stream':'seen'}|$\n"
  "start overdue|sleep|3600000\n")
