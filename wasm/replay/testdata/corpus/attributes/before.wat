;; The code that a run begins on, which sets other attributes.
(data (i32.const 1024)
  "describe|complete||{'workflows':['attributes'],'activities':[]}\n"
  "\n"
  "start attributes|set_attributes||{'Stage':'new','Tags':['a','é']}\n"
  "start attributes|side_effect||1\n"
  "start attributes|set_attributes||{'Dropped':9007199254740993}\n"
  "start attributes|publish|{'stream':'seen'}|$\n")
