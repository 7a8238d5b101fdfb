#include "conformance.h"

#include <stdlib.h>
#include <string.h>

// Each run has its own copy of these.
static int64_t number, total;
static char *kept;

static void report(void *result, reprise_json value, const reprise_error *error) {
  if (error) reprise_complete(reprise_quote(reprise_format("%s: %s", error->type, error->message)));
  else reprise_complete(result ? result : value);
}

static void echo(reprise_json value) { reprise_activity("echo", value, NULL, reprise_finish, NULL); }
static void remote(reprise_json value) { reprise_activity("outside", value, &on_the_checker, reprise_finish, NULL); }
static void reach(reprise_json url) { reprise_activity("reach", url, NULL, reprise_finish, NULL); }
static void notify(reprise_json id) { reprise_send_signal(reprise_text(id, NULL), "go", "\"hello\"", report, "\"sent\""); }

static void typed(reprise_json input) {
  if (reprise_int(reprise_field(input, "count"), &number)) reprise_complete(json_number(number));
  else reprise_refuse("count must be an integer");
}

static void retry(reprise_json needed) {
  reprise_activity_options options = {.max_attempts = 3, .first_backoff_ms = 1, .longest_backoff_ms = 1};
  reprise_activity("flaky", needed, &options, report, NULL);
}

static void parallel_echoed(void *, reprise_json value, const reprise_error *error) {
  if (failed(error)) return;
  total += number_in(value);
  if (--number == 0) reprise_complete(json_number(total));
}

static void parallel(reprise_json width) {
  number = number_in(width);
  for (int64_t i = 0; i < number; i++) reprise_activity("echo", json_number(i), NULL, parallel_echoed, NULL);
  if (number == 0) reprise_complete("0");
}

static void sleep_ended(void *, reprise_json, const reprise_error *error) {
  reprise_finish(NULL, json_number((reprise_now_ns() - number) / 1000000), error);
}

static void sleep_for(reprise_json ms) {
  number = reprise_now_ns();
  reprise_sleep(number_in(ms), sleep_ended, NULL);
}

static void race_timed_out(void *, reprise_json, const reprise_error *error) { reprise_finish(NULL, "\"timeout\"", error); }

static void race(reprise_json ms) {
  reprise_signal("go", reprise_finish, NULL);
  reprise_sleep(number_in(ms), race_timed_out, NULL);
}

static int64_t draw(void) { return (int64_t)(reprise_random() >> 33); }

static void random_drawn(void *, reprise_json) {
  draw();
  reprise_answer(json_number(number), NULL);
}

static void random_echoed(void *, reprise_json value, const reprise_error *error) {
  if (!failed(error)) reprise_complete(reprise_format("[%s,%s]", value, json_number(draw())));
}

static void random_went(void *, reprise_json, const reprise_error *error) {
  if (!failed(error)) reprise_activity("echo", json_number(number), NULL, random_echoed, NULL);
}

static void random_numbers(reprise_json) {
  number = draw();
  reprise_on_query("drawn", random_drawn, NULL);
  reprise_log("drew");
  reprise_signal("go", random_went, NULL);
}

// Completes with a list of the values in the context, and this one.
static void complete_list(void *earlier, reprise_json last, const reprise_error *error) {
  if (!failed(error)) reprise_complete(reprise_format("[%s,%s]", (char *)earlier, last));
  free(earlier);
}

static void sequence_went(void *first, reprise_json word, const reprise_error *error) {
  if (!failed(error))
    reprise_activity("echo", json_number(number + 1), NULL, complete_list, strdup(reprise_format("%s,%s", (char *)first, word)));
  free(first);
}

static void sequence_echoed(void *, reprise_json first, const reprise_error *error) {
  if (!failed(error)) reprise_signal("go", sequence_went, strdup(first));
}

static void sequence(reprise_json n) {
  number = number_in(n);
  reprise_activity("echo", n, NULL, sequence_echoed, NULL);
}

static void counter_total(void *, reprise_json) { reprise_answer(json_number(total), NULL); }
static void counter_went(void *, reprise_json, const reprise_error *error) { reprise_finish(NULL, json_number(total), error); }

static void counter_added(void *, reprise_json n, const reprise_error *error) {
  if (failed(error)) return;
  total += number_in(n);
  reprise_signal("add", counter_added, NULL);
}

static void counter_validate(void *, reprise_json n) {
  if (number_in(n) < 0) reprise_answer(NULL, &(reprise_error){.message = "negative"});
}

static void counter_echoed(void *update, reprise_json n, const reprise_error *error) {
  reprise_finish_update(*(int64_t *)update, json_number(total), error);
  if (!error) total = number_in(n);
  free(update);
}

static void counter_set(void *, reprise_json n, int64_t update) {
  int64_t *context = malloc(sizeof *context);
  *context = update;
  reprise_activity("echo", n, NULL, counter_echoed, context);
}

static void counter(reprise_json) {
  reprise_on_query("total", counter_total, NULL);
  reprise_on_update("set", counter_set, counter_validate, NULL);
  reprise_signal("add", counter_added, NULL);
  reprise_signal("go", counter_went, NULL);
}

static void parent_went(void *, reprise_json, const reprise_error *error) {
  if (failed(error)) return;
  reprise_child_options options = {.workflow_id = reprise_format("%s/child", text_field(reprise_info(), "workflow_id"))};
  reprise_child(text_field(kept, "type"), reprise_field(kept, "input"), &options, report, NULL);
}

static void parent(reprise_json child) {
  kept = strdup(child);
  reprise_signal("go", parent_went, NULL);
}

static void cancel_cleaned(void *stalled, reprise_json, const reprise_error *error) { reprise_fail(error ? error : stalled); }

static void cancel_stalled(void *, reprise_json result, const reprise_error *error) {
  static reprise_error stalled;
  if (!error) {
    reprise_complete(result);
    return;
  }
  stalled = (reprise_error){.type = strdup(error->type), .message = strdup(error->message), .step = error->step};
  reprise_shield(true);
  reprise_activity("echo", "\"cleaned\"", NULL, cancel_cleaned, &stalled);
}

static void cancel(reprise_json) { reprise_activity("stall", NULL, NULL, cancel_stalled, NULL); }

static void patched(reprise_json) {
  bool fixed = reprise_patched("fix");
  reprise_json effect;
  if (!failed(reprise_side_effect("\"effect\"", &effect))) reprise_complete(reprise_format("[%s,%s]", fixed ? "true" : "false", effect));
}

static void tagged_went(void *second, reprise_json, const reprise_error *error) {
  if (!failed(error)) reprise_finish(NULL, NULL, reprise_set_attributes(second));
  free(second);
}

static void tagged(reprise_json pair) {
  if (!failed(reprise_set_attributes(reprise_item(pair, 0)))) reprise_signal("go", tagged_went, strdup(reprise_item(pair, 1)));
}

static void countdown_went(void *, reprise_json, const reprise_error *error) {
  if (!failed(error)) reprise_continue_as_new(json_number(number - 1));
}

static void countdown_carried(void *, reprise_json first, const reprise_error *error) {
  if (!failed(error)) reprise_signal("carried", complete_list, strdup(first));
}

static void countdown(reprise_json n) {
  number = number_in(n);
  if (number > 0) reprise_signal("go", countdown_went, NULL);
  else reprise_signal("carried", countdown_carried, NULL);
}

static void crash_went(void *, reprise_json, const reprise_error *) { reprise_panic("on purpose"); }
static void crash(reprise_json) { reprise_signal("go", crash_went, NULL); }

void reprise_setup(void) {
  register_activities();
  reprise_register_workflow("echo", echo);
  reprise_register_workflow("typed", typed);
  reprise_register_workflow("retry", retry);
  reprise_register_workflow("parallel", parallel);
  reprise_register_workflow("remote", remote);
  reprise_register_workflow("reach", reach);
  reprise_register_workflow("sleep", sleep_for);
  reprise_register_workflow("race", race);
  reprise_register_workflow("random", random_numbers);
  reprise_register_workflow("sequence", sequence);
  reprise_register_workflow("counter", counter);
  reprise_register_workflow("parent", parent);
  reprise_register_workflow("notify", notify);
  reprise_register_workflow("cancel", cancel);
  reprise_register_workflow("patched", patched);
  reprise_register_workflow("tagged", tagged);
  reprise_register_workflow("countdown", countdown);
  reprise_register_workflow("crash", crash);
  reprise_register_workflow("mailroom", mailroom);
}
