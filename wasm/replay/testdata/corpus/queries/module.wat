;; Queries that answer, look at the inbox, try to write, fail and refuse. The run stays open.
(data (i32.const 1024)
  "describe|complete||{'workflows':['queries'],'activities':[]}\n"
  "\n"
  "start queries|publish|{'stream':'seen'}|$\n"
  "query state|count|{'stream':'in'}\n"
  "query state|peek|{'stream':'in','limit':5}\n"
  "query state|receive|{'stream':'in','limit':5}\n"
  "query state|answer||$\n"
  "query failing|answer|{'error':{'message':$}}\n"
  "query unknown|refuse|{'type':'unknown_name','message':$}\n")
