;; A run that is open, with a timer and an activity pending and a last signal that made no command.
(data (i32.const 1024)
  "describe|complete||{'workflows':['open'],'activities':[]}\n"
  "\n"
  "start open|activity|{'name':'unserved','remote':true,'queue':'nobody'}|[$]\n"
  "start open|sleep|3600000\n"
  "query state|answer||$\n")
