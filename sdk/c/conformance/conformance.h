// The C SDK's module for reprise guest check. docs/abi.md says what it must do.
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include <reprise.h>

void register_activities(void);
void mailroom(reprise_json orders);

static const reprise_activity_options on_the_checker = {.remote = true, .queue = "conformance", .max_attempts = 1};

static inline int64_t number_in(reprise_json value) {
  int64_t number = 0;
  reprise_int(value, &number);
  return number;
}

static inline reprise_json json_number(int64_t number) { return reprise_format("%lld", (long long)number); }

static inline const char *text_field(reprise_json object, const char *name) {
  return reprise_text(reprise_field(object, name), NULL);
}

// Ends the run or the attempt if there is an error.
static inline bool failed(const reprise_error *error) {
  if (error) reprise_fail(error);
  return error != NULL;
}

#endif
