;; Activities in the module: a result, a failure after a retry, a time-out and a cancellation.
(data (i32.const 1024)
  "describe|complete||{'workflows':['activities'],'activities':['succeed','fail','hang']}\n"
  "\n"
  "start activities|activity|{'name':'succeed'}|[$]\n"
  "done 1|activity|{'name':'fail','max_attempts':2,'first_backoff_ms':10}|[$]\n"
  "failed 2|activity|{'name':'hang','max_attempts':1,'attempt_timeout_ms':50}|[$]\n"
  "failed 3|activity|{'name':'unserved','remote':true,'queue':'nobody'}|[$]\n"
  "failed 3|cancel_step|{'step':4}\n"
  "failed 4|complete||$\n"
  "\n"
  "attempt succeed|complete||{ 'spaced' : [1.0, 9007199254740993, '<é>'] }\n"
  "\n"
  "attempt fail|fail|{'type':'declined','message':'the <card> was declined','details':{'code': 51}}\n"
  "\n"
  "attempt hang|sleep|60000\n")
