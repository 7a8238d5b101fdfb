;; Every call on messages, with a send that is repeated and one that conflicts.
(data (i32.const 1024)
  "describe|complete||{'workflows':['messages'],'activities':[]}\n"
  "\n"
  "start messages|receive|{'stream':'in','limit':1}\n"
  "message in|publish|{'stream':'seen'}|$\n"
  "signal end|count|{'stream':'in'}\n"
  "signal end|peek|{'stream':'in','limit':1}\n"
  "signal end|receive|{'stream':'in','limit':5}\n"
  "signal end|send|{'stream':'out','target':'peer','correlation_id':'c','channel':'h','reference':'r','metadata':{'a':'b'},'expires_at_us':4102444800000000}|$\n"
  "signal end|send|{'stream':'out','target':'peer','key':'k'}|1\n"
  "signal end|send|{'stream':'out','target':'peer','key':'k'}|1\n"
  "signal end|send|{'stream':'out','target':'peer','key':'k'}|2\n"
  "signal end|complete||$\n")
