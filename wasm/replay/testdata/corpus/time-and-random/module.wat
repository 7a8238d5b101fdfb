;; Several readings of the clock and draws in one event, and more in the next.
(data (i32.const 1024)
  "describe|complete||{'workflows':['time-and-random'],'activities':[]}\n"
  "\n"
  "start time-and-random|now\n"
  "start time-and-random|random\n"
  "start time-and-random|random\n"
  "start time-and-random|publish|{'stream':'seen'}|$\n"
  "start time-and-random|sleep|20\n"
  "wake 1|random\n"
  "wake 1|complete||$\n")
