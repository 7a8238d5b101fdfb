;; Activities on a worker, whose results are stored as Avro. The first succeeds at its second attempt.
(data (i32.const 1024)
  "describe|complete||{'workflows':['remote'],'activities':[]}\n"
  "\n"
  "start remote|activity|{'name':'values','remote':true,'queue':'corpus','first_backoff_ms':10}|[$]\n"
  "done 1|activity|{'name':'decline','remote':true,'queue':'corpus'}|[$]\n"
  "failed 2|complete||$\n")
