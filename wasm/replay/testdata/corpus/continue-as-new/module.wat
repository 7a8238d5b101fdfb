;; A run that hands two unread signals to the next, which is given them before its start.
(data (i32.const 1024)
  "describe|complete||{'workflows':['continue-as-new'],'activities':[]}\n"
  "\n"
  "start continue-as-new|publish|{'stream':'seen'}|$\n"
  "signal next|continue_as_new|{'signals':[{'name':'one','arguments':[1]},{'name':'two','arguments':[{'a': 2.0}]}]}|[$]\n"
  "signal end|complete||$\n")
