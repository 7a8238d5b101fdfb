;; Search attributes, which take no step: set, refused, changed and removed, and after an upgrade that adds a call and drops one.
(data (i32.const 1024)
  "describe|complete||{'workflows':['attributes'],'activities':[]}\n"
  "\n"
  "start attributes|set_attributes||{'Added':true}\n"
  "start attributes|set_attributes||{'Stage':'new','Tags':['a','é']}\n"
  "start attributes|side_effect||1\n"
  "start attributes|publish|{'stream':'seen'}|$\n"
  "signal end|set_attributes||[]\n"
  "signal end|set_attributes||{ 'Stage' : 'done', 'Tags' : null }\n"
  "signal end|complete||$\n")
