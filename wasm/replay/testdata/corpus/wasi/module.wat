;; WASI's four clocks, and its random bytes, which share a stream with those of random.
(data (i32.const 1024)
  "describe|complete||{'workflows':['wasi'],'activities':[]}\n"
  "\n"
  "start wasi|clock_time_get\n"
  "start wasi|random_get\n"
  "start wasi|random\n"
  "start wasi|publish|{'stream':'seen'}|$\n"
  "start wasi|sleep|20\n"
  "wake 1|clock_time_get\n"
  "wake 1|random_get\n"
  "wake 1|complete||$\n")
