;; A signal to a run that is open, and one to a workflow that has none.
(data (i32.const 1024)
  "describe|complete||{'workflows':['signalling','listener'],'activities':[]}\n"
  "\n"
  "start signalling|signal|{'target':'listener','name':'hello'}|[$]\n"
  "done 1|signal|{'target':'nobody','name':'hello'}|[$]\n"
  "failed 2|complete||$\n"
  "\n"
  "start listener|publish|{'stream':'seen'}|$\n"
  "signal hello|complete||$\n")
