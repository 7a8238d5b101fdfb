;; The code that the corpus's modules share. A module is this file followed by
;; one from a feature's folder, which holds its script. README.md describes scripts.

(type $func (func (param i32 i32 i32 i32) (result i32)))

(import "reprise" "read" (func $read (param i32)))
(import "reprise" "now" (func $now (result i64)))
(import "reprise" "random" (func $random (param i32 i32)))
(import "wasi_snapshot_preview1" "clock_time_get" (func $wasi_clock (param i32 i64 i32) (result i32)))
(import "wasi_snapshot_preview1" "random_get" (func $wasi_random (param i32 i32) (result i32)))
(import "reprise" "replaying" (func $replaying (type $func)))
(import "reprise" "info" (func $info (type $func)))
(import "reprise" "log" (func $log (type $func)))
(import "reprise" "complete" (func $complete (type $func)))
(import "reprise" "fail" (func $fail (type $func)))
(import "reprise" "refuse" (func $refuse (type $func)))
(import "reprise" "activity" (func $activity (type $func)))
(import "reprise" "cancel_step" (func $cancel_step (type $func)))
(import "reprise" "backlog" (func $backlog (type $func)))
(import "reprise" "child" (func $child (type $func)))
(import "reprise" "signal" (func $signal (type $func)))
(import "reprise" "side_effect" (func $side_effect (type $func)))
(import "reprise" "patched" (func $patched (type $func)))
(import "reprise" "continue_as_new" (func $continue_as_new (type $func)))
(import "reprise" "answer" (func $answer (type $func)))
(import "reprise" "finish_update" (func $finish_update (type $func)))
(import "reprise" "send" (func $send (type $func)))
(import "reprise" "publish" (func $publish (type $func)))
(import "reprise" "receive" (func $receive (type $func)))
(import "reprise" "peek" (func $peek (type $func)))
(import "reprise" "count" (func $count (type $func)))
(import "reprise" "set_attributes" (func $set_attributes (type $func)))

(memory (export "memory") 4)

;; The kinds of event, and the table's functions, each in the order of their numbers.
(global $kinds i32 (i32.const 16))
(data (i32.const 16) "describe|start|wake|done|failed|signal|cancel|attempt|started|message|update|query|validate|stack|")
(global $names i32 (i32.const 256))
(data (i32.const 256)
  "replaying|info|now|random|clock_time_get|random_get|sleep|trap|log|complete|fail|refuse|activity|cancel_step|"
  "backlog|child|signal|side_effect|patched|continue_as_new|answer|finish_update|send|publish|receive|peek|count|"
  "set_attributes|")
(table funcref (elem
  $replaying $info $do_now $do_random $do_clock_time_get $do_random_get $do_sleep $do_trap $log $complete $fail $refuse $activity $cancel_step
  $backlog $child $signal $side_effect $patched $continue_as_new $answer $finish_update $send $publish $receive $peek $count
  $set_attributes))
(data (i32.const 768) "0123456789abcdef")

(global $script i32 (i32.const 1024))
(global $key i32 (i32.const 8192))
(global $out i32 (i32.const 16384))
(global $in i32 (i32.const 65536))
;; All that the host has handed over since the last $ of the script.
(global $seen i32 (i32.const 131072))
(global $seen_end (mut i32) (i32.const 131072))

;; The first line of the workflow or activity in hand. Address 0 holds no lines.
(global $section (mut i32) (i32.const 0))
(global $step (mut i64) (i64.const 0))
(global $wake_at (mut i64) (i64.const 0))
(global $wakes (mut i64) (i64.const 0))

;; The functions that write at $to return where they ended.
(func $put (param $to i32) (param $byte i32) (result i32)
  (i32.store8 (local.get $to) (local.get $byte))
  (i32.add (local.get $to) (i32.const 1)))

(func $copy (param $to i32) (param $from i32) (param $len i32) (result i32)
  (memory.copy (local.get $to) (local.get $from) (local.get $len))
  (i32.add (local.get $to) (local.get $len)))

(func $decimal (param $to i32) (param $n i64) (result i32)
  (if (i64.ge_u (local.get $n) (i64.const 10))
    (then (local.set $to (call $decimal (local.get $to) (i64.div_u (local.get $n) (i64.const 10))))))
  (call $put (local.get $to) (i32.add (i32.const 0x30) (i32.wrap_i64 (i64.rem_u (local.get $n) (i64.const 10))))))

;; Writes a byte of a JSON string, so that no two look the same: " as ', and as %xx
;; what is not printable ASCII or is one of % ' \.
(func $escape (param $to i32) (param $c i32) (result i32)
  (if (i32.eq (local.get $c) (i32.const 0x22)) (then (return (call $put (local.get $to) (i32.const 0x27)))))
  (if (i32.and
        (i32.and (i32.lt_u (i32.sub (local.get $c) (i32.const 0x20)) (i32.const 0x5f)) (i32.ne (local.get $c) (i32.const 0x25)))
        (i32.and (i32.ne (local.get $c) (i32.const 0x27)) (i32.ne (local.get $c) (i32.const 0x5c))))
    (then (return (call $put (local.get $to) (local.get $c)))))
  (call $put (local.get $to) (i32.const 0x25))
  (call $put (i32.load8_u offset=768 (i32.shr_u (local.get $c) (i32.const 4))))
  (call $put (i32.load8_u offset=768 (i32.and (local.get $c) (i32.const 15)))))

(func $note (param $from i32) (param $len i32)
  (loop $next
    (if (local.get $len)
      (then
        (global.set $seen_end (call $escape (global.get $seen_end) (i32.load8_u (local.get $from))))
        (local.set $from (i32.add (local.get $from) (i32.const 1)))
        (local.set $len (i32.sub (local.get $len) (i32.const 1)))
        (br $next))))
  (global.set $seen_end (call $put (global.get $seen_end) (i32.const 0x20))))

(func $note_number (param $n i64)
  (global.set $seen_end (call $put (call $decimal (global.get $seen_end) (local.get $n)) (i32.const 0x20))))

;; A field ends at a | or with its line.
(func $length (param $field i32) (result i32)
  (local $n i32) (local $c i32)
  (loop $next
    (local.set $c (i32.load8_u (i32.add (local.get $field) (local.get $n))))
    (if (i32.and (i32.ne (local.get $c) (i32.const 0x7c)) (i32.ne (local.get $c) (i32.const 0x0a)))
      (then (local.set $n (i32.add (local.get $n) (i32.const 1))) (br $next))))
  (local.get $n))

;; After a line's last field come only empty ones.
(func $next_field (param $field i32) (result i32)
  (local.set $field (i32.add (local.get $field) (call $length (local.get $field))))
  (i32.add (local.get $field) (i32.eq (i32.load8_u (local.get $field)) (i32.const 0x7c))))

(func $next_line (param $at i32) (result i32)
  (loop $next
    (local.set $at (i32.add (local.get $at) (i32.const 1)))
    (br_if $next (i32.ne (i32.load8_u (i32.sub (local.get $at) (i32.const 1))) (i32.const 0x0a))))
  (local.get $at))

(func $same (param $a i32) (param $b i32) (result i32)
  (local $n i32)
  (if (i32.ne (local.tee $n (call $length (local.get $a))) (call $length (local.get $b))) (then (return (i32.const 0))))
  (loop $next
    (if (i32.eqz (local.get $n)) (then (return (i32.const 1))))
    (local.set $n (i32.sub (local.get $n) (i32.const 1)))
    (br_if $next (i32.eq (i32.load8_u (i32.add (local.get $a) (local.get $n))) (i32.load8_u (i32.add (local.get $b) (local.get $n))))))
  (i32.const 0))

(func $nth (param $list i32) (param $n i32) (result i32)
  (if (result i32) (local.get $n)
    (then (call $nth (call $next_field (local.get $list)) (i32.sub (local.get $n) (i32.const 1))))
    (else (local.get $list))))

(func $index (param $list i32) (param $name i32) (result i32)
  (if (i32.eqz (i32.load8_u (local.get $list))) (then unreachable))
  (if (result i32) (call $same (local.get $list) (local.get $name))
    (then (i32.const 0))
    (else (i32.add (i32.const 1) (call $index (call $next_field (local.get $list)) (local.get $name))))))

;; Writes a head or a body, with " for ', the event's step for #, and what has been seen for $.
(func $expand (param $to i32) (param $field i32) (result i32)
  (local $end i32) (local $c i32)
  (local.set $end (i32.add (local.get $field) (call $length (local.get $field))))
  (loop $next
    (if (i32.eq (local.get $field) (local.get $end)) (then (return (local.get $to))))
    (local.set $c (i32.load8_u (local.get $field)))
    (local.set $field (i32.add (local.get $field) (i32.const 1)))
    (if (i32.eq (local.get $c) (i32.const 0x23))
      (then (local.set $to (call $decimal (local.get $to) (global.get $step))) (br $next)))
    (if (i32.eq (local.get $c) (i32.const 0x24))
      (then
        (call $put (local.get $to) (i32.const 0x22))
        (call $copy (global.get $seen) (i32.sub (global.get $seen_end) (global.get $seen)))
        (local.set $to (call $put (i32.const 0x22)))
        (global.set $seen_end (global.get $seen))
        (br $next)))
    (local.set $to (call $put (local.get $to) (select (i32.const 0x22) (local.get $c) (i32.eq (local.get $c) (i32.const 0x27)))))
    (br $next))
  unreachable)

(func $do_now (type $func)
  (call $note_number (call $now))
  (i32.const 0))

(func $do_random (type $func)
  (call $random (global.get $in) (i32.const 5))
  (call $note (global.get $in) (i32.const 5))
  (i32.const 0))

(func $do_clock_time_get (type $func)
  (local $clock i32)
  (loop $next
    (call $note_number (i64.extend_i32_u (call $wasi_clock (local.get $clock) (i64.const 1) (global.get $in))))
    (call $note_number (i64.load (global.get $in)))
    (br_if $next (i32.le_u (local.tee $clock (i32.add (local.get $clock) (i32.const 1))) (i32.const 3))))
  (i32.const 0))

(func $do_random_get (type $func)
  (call $note_number (i64.extend_i32_u (call $wasi_random (global.get $in) (i32.const 37))))
  (call $note (global.get $in) (i32.const 37))
  (i32.const 0))

(func $do_sleep (param $digit i32) (param $len i32) (param i32 i32) (result i32)
  (local $ms i64)
  (loop $next
    (local.set $ms (i64.add (i64.mul (local.get $ms) (i64.const 10)) (i64.sub (i64.load8_u (local.get $digit)) (i64.const 0x30))))
    (local.set $digit (i32.add (local.get $digit) (i32.const 1)))
    (br_if $next (local.tee $len (i32.sub (local.get $len) (i32.const 1)))))
  (global.set $wake_at (i64.add (call $now) (i64.mul (local.get $ms) (i64.const 1_000_000))))
  (i32.const 0))

(func $do_trap (type $func) unreachable)

;; Calls a function of the table, notes its reply, and logs both, which tells the test what a run covers.
(func $call (param $index i32) (param $head_len i32) (param $body_len i32)
  (local $n i32) (local $name i32)
  (local.set $n (call_indirect (type $func)
    (global.get $out) (local.get $head_len) (i32.add (global.get $out) (local.get $head_len)) (local.get $body_len) (local.get $index)))
  (if (i32.lt_s (local.get $n) (i32.const 0))
    (then
      (global.set $seen_end (call $put (global.get $seen_end) (i32.const 0x21)))
      (local.set $n (i32.sub (i32.const 0) (local.get $n)))))
  (if (local.get $n)
    (then
      (call $read (global.get $in))
      ;; No command may depend on the reply of replaying.
      (if (local.get $index) (then (call $note (global.get $in) (local.get $n))))))
  (local.set $name (call $nth (global.get $names) (local.get $index)))
  (call $copy (global.get $out) (local.get $name) (call $length (local.get $name)))
  (call $put (i32.const 0x20))
  (call $copy (global.get $in) (local.get $n))
  (local.set $n (i32.sub (call $put (i32.const 0x0a)) (global.get $out)))
  (drop (call $log (i32.const 0) (i32.const 0) (global.get $out) (local.get $n))))

(func $run_line (param $line i32)
  (local $body i32) (local $end i32)
  (local.set $body (call $expand (global.get $out) (call $nth (local.get $line) (i32.const 2))))
  (local.set $end (call $expand (local.get $body) (call $nth (local.get $line) (i32.const 3))))
  (call $call
    (call $index (global.get $names) (call $next_field (local.get $line)))
    (i32.sub (local.get $body) (global.get $out))
    (i32.sub (local.get $end) (local.get $body))))

;; The key is the event's kind, and then its name or else its number, if it has either.
(func $write_key (param $kind i32) (param $number i64) (param $name_len i32)
  (local $word i32) (local $to i32)
  (local.set $word (call $nth (global.get $kinds) (local.get $kind)))
  (local.set $to (call $copy (global.get $key) (local.get $word) (call $length (local.get $word))))
  (if (local.get $name_len)
    (then (local.set $to (call $copy (call $put (local.get $to) (i32.const 0x20)) (global.get $in) (local.get $name_len))))
    (else (if (i64.ne (local.get $number) (i64.const 0))
      (then (local.set $to (call $decimal (call $put (local.get $to) (i32.const 0x20)) (local.get $number)))))))
  (drop (call $put (local.get $to) (i32.const 0x7c))))

(func $find_section (param $line i32) (result i32)
  (if (i32.eqz (i32.load8_u (local.get $line))) (then unreachable))
  (if (result i32) (call $same (local.get $line) (global.get $key))
    (then (local.get $line))
    (else (call $find_section (call $next_line (local.get $line))))))

(func (export "reprise_event_v1") (param $kind i32) (param $step i64) (param $name_len i32) (param $body_len i32) (result i64)
  (local $line i32)
  (call $read (global.get $in))
  (call $note_number (i64.extend_i32_u (local.get $kind)))
  (call $note_number (local.get $step))
  (call $note (global.get $in) (local.get $name_len))
  (call $note (i32.add (global.get $in) (local.get $name_len)) (local.get $body_len))
  (global.set $step (local.get $step))
  (if (i32.eq (local.get $kind) (i32.const 2))
    (then
      (global.set $wake_at (i64.const 0))
      (global.set $wakes (local.tee $step (i64.add (global.get $wakes) (i64.const 1))))))
  (call $write_key (local.get $kind) (local.get $step) (local.get $name_len))
  (if (i32.or (i32.le_u (local.get $kind) (i32.const 1)) (i32.eq (local.get $kind) (i32.const 7)))
    (then (global.set $section (call $find_section (global.get $script)))))

  ;; info, now and random
  (call $call (i32.const 1) (i32.const 0) (i32.const 0))
  (call $call (i32.const 2) (i32.const 0) (i32.const 0))
  (call $call (i32.const 3) (i32.const 0) (i32.const 0))

  (local.set $line (global.get $section))
  (loop $next
    (if (i32.gt_u (i32.load8_u (local.get $line)) (i32.const 0x0a))
      (then
        (if (call $same (local.get $line) (global.get $key)) (then (call $run_line (local.get $line))))
        (local.set $line (call $next_line (local.get $line)))
        (br $next))))
  (global.get $wake_at))
