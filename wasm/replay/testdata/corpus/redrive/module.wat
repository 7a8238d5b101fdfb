;; A run that fails at its second step, which succeeds when the run is redriven.
(data (i32.const 1024)
  "describe|complete||{'workflows':['redrive'],'activities':['succeed']}\n"
  "\n"
  "start redrive|activity|{'name':'succeed'}|[$]\n"
  "done 1|activity|{'name':'fail-once','remote':true,'queue':'corpus','max_attempts':1}|[$]\n"
  "failed 2|fail|{'message':'the step failed','step':2}\n"
  "done 2|complete||$\n"
  "\n"
  "attempt succeed|complete||1\n")
