;; An update that returns, one that fails, and one that is rejected and leaves no trace.
(data (i32.const 1024)
  "describe|complete||{'workflows':['updates'],'activities':[]}\n"
  "\n"
  "start updates|publish|{'stream':'seen'}|$\n"
  "validate set|answer||null\n"
  "update set|finish_update|{'update':#}|$\n"
  "validate spoil|answer||null\n"
  "update spoil|finish_update|{'update':#,'error':{'type':'spoilt','message':'it went wrong'}}\n"
  "validate bad|answer|{'error':{'message':'rejected'}}\n"
  "signal end|complete||$\n")
