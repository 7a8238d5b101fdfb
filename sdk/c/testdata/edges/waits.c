#include "edges.h"

enum { TIMERS = 20000, TURNS = 20000, MESSAGES = 1200 };

static int64_t count;
static reprise_wait pending;

static void complete_with_type(void *, reprise_json, const reprise_error *error) {
  CHECK(error);
  reprise_complete(reprise_quote(error->type));
}

// Timer i is due after 1 + i % 2 ms, so the even ones come first.
static void timer_fired(void *i, reprise_json, const reprise_error *error) {
  CHECK(!error && (intptr_t)i == (count < TIMERS / 2 ? count * 2 : (count - TIMERS / 2) * 2 + 1));
  if (++count == TIMERS) reprise_cancel(pending);
}

static void timers(reprise_json) {
  pending = reprise_sleep(INT64_MAX, complete_with_type, NULL);
  for (intptr_t i = 0; i < TIMERS; i++) reprise_sleep(1 + i % 2, timer_fired, (void *)i);
}

static void churned(void *, reprise_json, const reprise_error *) {
  static size_t pages;
  if (++count == 100) pages = __builtin_wasm_memory_size(0);
  reprise_cancel(reprise_signal("never", NULL, NULL));
  reprise_cancel(reprise_receive("never", NULL, NULL));
  reprise_quote("lent");
  if (count % 100 == 0) reprise_activity("", "1", NULL, churned, NULL);
  else reprise_sleep(0, churned, NULL);
  if (count == TURNS) reprise_complete(reprise_format("%zu", __builtin_wasm_memory_size(0) - pages));
}

static void churn(reprise_json) { reprise_sleep(0, churned, NULL); }

// Each frame is large, so that the stack in memory overflows before the host's does.
static int recurse(volatile char *caller) {
  volatile char frame[4096] = {0};
  CHECK(count == 42);
  return caller[0] ? 0 : recurse(frame) + frame[1];
}

static void overflow(reprise_json) {
  *(volatile int64_t *)&count = 42;
  reprise_complete(reprise_format("%d", recurse((char[1]){0})));
}

static void heard(void *name, reprise_json value, const reprise_error *error) {
  CHECK(!error && same(value, reprise_format("%lld", (long long)++count)));
  if (count == 4) reprise_complete(value);
  reprise_signal(name, heard, name);
}

static void listen(void *, reprise_json, const reprise_error *) {
  reprise_cancel(reprise_signal("a", NULL, NULL));
  reprise_signal("b", heard, "b");
  reprise_signal("a", heard, "a");
}

// It signals itself, and reads the signals only once all are there.
static void signal_order(reprise_json) {
  const char *self = reprise_text(reprise_field(reprise_info(), "workflow_id"), NULL);
  reprise_send_signal(self, "a", "1", NULL, NULL);
  reprise_send_signal(self, "a", "2", NULL, NULL);
  reprise_send_signal(self, "b", "3", NULL, NULL);
  reprise_send_signal(self, "a", "4", NULL, NULL);
  reprise_signal("go", listen, NULL);
}

static void refuse_late(void *, reprise_json, const reprise_error *) { reprise_refuse("too late"); }
static void late_refusal(reprise_json) { reprise_signal("go", refuse_late, NULL); }

// Two receivers take turns, also across the pause that keeps an event within its limits.
static void received(void *turn, reprise_json message, const reprise_error *error) {
  static int64_t began;
  if (count == 0) began = reprise_now_ns();
  CHECK(!error && (intptr_t)turn == count % 2 && same(reprise_field(message, "payload"), reprise_format("%lld", (long long)count)));
  if (++count == MESSAGES) reprise_complete(reprise_now_ns() > began ? "\"paused\"" : "\"did not pause\"");
  reprise_receive("in", received, turn);
}

static void drain(reprise_json) {
  const char *self = reprise_text(reprise_field(reprise_info(), "workflow_id"), NULL);
  for (int i = 0; i < MESSAGES; i++) CHECK(!reprise_send("in", self, reprise_format("%d", i), NULL, NULL));
  reprise_receive("in", received, (void *)0);
  reprise_receive("in", received, (void *)1);
}

static void finish_handover(void *, reprise_json, const reprise_error *) {
  reprise_continue_as_new("\"after the update\"");
  reprise_finish_update(count, "\"finished\"", NULL);
}

static void begin_handover(void *, reprise_json, int64_t update) {
  count = update;
  reprise_continue_as_new("\"before the update\"");
  reprise_sleep(1, finish_handover, NULL);
}

static void handover(reprise_json input) {
  if (reprise_is_null(input)) reprise_on_update("go", begin_handover, NULL, NULL);
  else reprise_complete(input);
}

// It is longer than the chain that the host allows without a wait.
static void chain(reprise_json n) {
  if (reprise_int(n, &count) && count == 110) reprise_complete(n);
  else reprise_continue_as_new(reprise_format("%lld", (long long)count + 1));
}

static void cleaned(void *, reprise_json, const reprise_error *error) {
  CHECK(!error && reprise_cancelled());
  if (++count == 2) reprise_shield(false);
  reprise_sleep(1, count == 2 ? complete_with_type : cleaned, NULL);
}

static void clean_up(void *, reprise_json, const reprise_error *error) {
  CHECK(error && same(error->message, "enough"));
  reprise_shield(true);
  reprise_sleep(1, cleaned, NULL);
}

static void shielded(reprise_json) { reprise_signal("never", clean_up, NULL); }

static void child_started(void *, reprise_json ids, const reprise_error *) {
  CHECK(same(reprise_field(ids, "workflow_id"), "\"the child\""));
  reprise_cancel(pending);
}

static void nap(reprise_json) { reprise_sleep(3600000, reprise_finish, NULL); }

static void parent(reprise_json) {
  reprise_child_options options = {.workflow_id = "the child", .parent_close_policy = "terminate", .started = child_started};
  pending = reprise_child("nap", NULL, &options, complete_with_type, NULL);
}

static void malformed(reprise_json) { reprise_complete("{oops"); }

static void got_chunk(void *, const reprise_response *response, const reprise_error *) {
  CHECK(same(reprise_field(response->header, "X-Seen"), "[\"a\",\"b\"]"));
  count += (int64_t)response->body_length;
}

static void got_all(void *, const reprise_response *response, const reprise_error *error) {
  CHECK(error || response->body_length == 0);
  reprise_finish(NULL, reprise_format("%lld", (long long)count), error);
}

static void download(reprise_json url) {
  count = 0;
  const char *headers[] = {"X-Twice", "a", "X-Twice", "b", NULL};
  reprise_http(&(reprise_request){.url = reprise_text(url, NULL), .headers = headers, .on_chunk = got_chunk}, got_all, NULL);
}

static void stream(reprise_json url) { reprise_activity("download", url, &(reprise_activity_options){.max_attempts = 1}, reprise_finish, NULL); }

void reprise_setup(void) {
  reprise_register_workflow("json", check_json);
  reprise_register_workflow("timers", timers);
  reprise_register_workflow("churn", churn);
  reprise_register_workflow("overflow", overflow);
  reprise_register_workflow("late_refusal", late_refusal);
  reprise_register_workflow("signal_order", signal_order);
  reprise_register_workflow("drain", drain);
  reprise_register_workflow("handover", handover);
  reprise_register_workflow("chain", chain);
  reprise_register_workflow("shielded", shielded);
  reprise_register_workflow("nap", nap);
  reprise_register_workflow("parent", parent);
  reprise_register_workflow("malformed", malformed);
  reprise_register_workflow("stream", stream);
  reprise_register_activity("download", download);
}
