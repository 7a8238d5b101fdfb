;; A run that cleans up when it is cancelled, and one that is terminated.
(data (i32.const 1024)
  "describe|complete||{'workflows':['cancellation','terminated'],'activities':['clean']}\n"
  "\n"
  "start cancellation|publish|{'stream':'seen'}|$\n"
  "cancel|activity|{'name':'clean'}|[$]\n"
  "done 2|publish|{'stream':'seen'}|$\n"
  "done 2|fail|{'type':'cancelled','message':'cleaned up'}\n"
  "\n"
  "start terminated|publish|{'stream':'seen'}|$\n"
  "\n"
  "attempt clean|complete||null\n")
