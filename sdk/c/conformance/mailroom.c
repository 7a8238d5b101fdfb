#include "conformance.h"

#include <stdlib.h>
#include <string.h>

// A batch is a list of orders that is being carried out.
typedef struct {
  const char *rest;
  int64_t update; // 0 for those of the run's input and signals.
  char orders[];
} batch;

// The notes are JSON values with commas between them.
static char *notes, *kept_stream;

static void carry_out(batch *b);

static void replace(char **text, const char *with) {
  free(*text);
  *text = strdup(with);
}

static const char *joined(const char *values, reprise_json value) { return *values ? reprise_format("%s,%s", values, value) : value; }
static void note(reprise_json seen) { replace(&notes, joined(notes, seen)); }

static reprise_json payload_of(reprise_json message) {
  reprise_json payload = reprise_field(message, "payload");
  return payload ? payload : "null";
}

static reprise_json payloads_of(reprise_json messages) {
  const char *payloads = "";
  for (reprise_json message; (message = reprise_next(&messages, NULL));) payloads = joined(payloads, payload_of(message));
  return reprise_format("[%s]", payloads);
}

static void begin_batch(void *, reprise_json orders, int64_t update) {
  size_t size = strlen(orders) + 1;
  batch *b = malloc(sizeof *b + size);
  b->rest = memcpy(b->orders, orders, size);
  b->update = update;
  carry_out(b);
}

static void signalled(void *, reprise_json orders, const reprise_error *error) {
  if (!failed(error)) begin_batch(NULL, orders, 0);
}

static void end_batch(batch *b, const reprise_error *error) {
  if (b->update) reprise_finish_update(b->update, NULL, error);
  else if (!failed(error)) reprise_signal("do", signalled, NULL);
  free(b);
}

static void note_result(void *b, reprise_json result, const reprise_error *error) {
  if (error) {
    end_batch(b, error);
    return;
  }
  note(result);
  carry_out(b);
}

static void note_payload(void *b, reprise_json message, const reprise_error *error) { note_result(b, payload_of(message), error); }

static bool is(reprise_json order, const char *op) {
  const char *given = text_field(order, "op");
  return given && strcmp(given, op) == 0;
}

static const reprise_error *do_at_once(reprise_json order) {
  const char *stream = text_field(order, "stream"), *target = text_field(order, "target");
  reprise_json value = reprise_field(order, "value"), messages;
  const reprise_error *error = NULL;
  if (is(order, "send")) return reprise_send(stream, target, value, NULL, NULL);
  if (is(order, "send_kept")) return reprise_send(kept_stream, target, value, NULL, NULL);
  if (is(order, "publish")) return reprise_publish(stream, value);
  if (is(order, "keep")) replace(&kept_stream, stream);
  if (is(order, "take") || is(order, "peek")) {
    error = is(order, "take") ? reprise_try_receive(stream, 10, &messages) : reprise_peek(stream, 10, &messages);
    if (!error) note(payloads_of(messages));
  }
  if (is(order, "count")) {
    int64_t count;
    error = reprise_pending(stream, &count);
    if (!error) note(json_number(count));
  }
  return error;
}

static void carry_out(batch *b) {
  const reprise_error *error = NULL;
  for (reprise_json order; !error && (order = reprise_next(&b->rest, NULL));) {
    if (is(order, "receive")) {
      reprise_receive(text_field(order, "stream"), note_payload, b);
      return;
    }
    if (is(order, "remote")) {
      reprise_activity("outside", reprise_field(order, "value"), &on_the_checker, note_result, b);
      return;
    }
    if (is(order, "continue")) {
      reprise_continue_as_new("[]");
      break;
    }
    if (is(order, "return")) {
      reprise_complete(reprise_format("[%s]", notes));
      break;
    }
    error = do_at_once(order);
  }
  end_batch(b, error);
}

static reprise_json type_of(const reprise_error *error) { return reprise_quote(error ? error->type : NULL); }

static reprise_json probe(reprise_json input) {
  const char *stream = reprise_text(input, NULL);
  reprise_json sent = type_of(reprise_send(stream, "nobody", "1", NULL, NULL));
  reprise_json published = type_of(reprise_publish(stream, "1"));
  reprise_json received = type_of(reprise_try_receive(stream, 1, NULL));
  reprise_json recorded = type_of(reprise_side_effect("1", NULL));
  reprise_json peeked;
  int64_t count;
  reprise_peek(stream, 10, &peeked);
  reprise_pending(stream, &count);
  return reprise_format("[%s,%s,%s,%s,%s,%s]", sent, published, received, recorded, payloads_of(peeked), json_number(count));
}

static void query_notes(void *, reprise_json) { reprise_answer(reprise_format("[%s]", notes), NULL); }
static void query_probe(void *, reprise_json stream) { reprise_answer(probe(stream), NULL); }
static void update_probe(void *, reprise_json, int64_t update) { reprise_finish_update(update, NULL, NULL); }

static void validate_probe(void *, reprise_json stream) {
  reprise_answer(NULL, &(reprise_error){.message = "probed", .details = probe(stream)});
}

void mailroom(reprise_json orders) {
  replace(&notes, "");
  reprise_on_query("notes", query_notes, NULL);
  reprise_on_query("probe", query_probe, NULL);
  reprise_on_update("do", begin_batch, NULL, NULL);
  reprise_on_update("probe", update_probe, validate_probe, NULL);
  begin_batch(NULL, orders, 0);
}
