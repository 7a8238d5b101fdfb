#include "conformance.h"

static void echo(reprise_json value) { reprise_complete(value); }

static void flaky(reprise_json needed) {
  reprise_json attempt = reprise_field(reprise_info(), "attempt");
  if (number_in(attempt) >= number_in(needed)) reprise_complete(attempt);
  else reprise_fail(&(reprise_error){.type = "flaky", .message = reprise_format("attempt %s", attempt)});
}

static void reached(void *, const reprise_response *response, const reprise_error *error) {
  const char *secret;
  if (failed(error) || failed(reprise_secret("key", &secret, NULL))) return;
  reprise_complete(reprise_format("{\"status\":%d,\"body\":%s,\"env\":%s,\"secret\":%s}", response->status,
                                  reprise_quote_n(response->body, response->body_length),
                                  reprise_quote(reprise_env("GREETING")), reprise_quote(secret)));
}

static void reach(reprise_json url) {
  if (failed(reprise_heartbeat(NULL)) || failed(reprise_emit("out", "\"chunk\""))) return;
  const char *headers[] = {"X-Key", text_field(reprise_info(), "key"), NULL};
  reprise_request request = {.method = "POST", .url = reprise_text(url, NULL), .headers = headers, .body = "ping", .body_length = 4};
  reprise_http(&request, reached, NULL);
}

static void stall(reprise_json) {
  if (!failed(reprise_emit("out", "\"stalling\""))) reprise_sleep(3600000, reprise_finish, NULL);
}

void register_activities(void) {
  reprise_register_activity("echo", echo);
  reprise_register_activity("flaky", flaky);
  reprise_register_activity("reach", reach);
  reprise_register_activity("stall", stall);
}
