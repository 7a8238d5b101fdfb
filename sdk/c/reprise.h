// reprise.h: durable workflows in C, C++ and Zig. docs/c.md is the guide.
//
// Include it wherever it is needed. `reprise build` also compiles it once, by
// itself and as C, with REPRISE_IMPLEMENTATION defined. Any other build must too.
//
// Memory: the SDK copies what you give it, but for a context, which stays yours.
// What it gives you is valid until the function of yours that it called returns.
// Never free that, and copy what you keep.
//
// Values: a reprise_json is the text of one JSON value, and NULL stands for null.
//
// SPDX-License-Identifier: MIT
#ifndef REPRISE_H
#define REPRISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef const char *reprise_json;

// In an error from the SDK, type and message are never NULL.
typedef struct reprise_error {
  const char *type, *message;
  reprise_json details;
  bool non_retryable;
  int64_t step; // The step that failed, if one did. A redrive resumes there.
} reprise_error;

// A wait is something under way, and is never 0. Its callback, which may be
// NULL, is called once, after the present function has returned, unless the run
// or the attempt ends first. It gets a value or an error.
typedef int64_t reprise_wait;
typedef void reprise_callback(void *context, reprise_json value, const reprise_error *error);

// ---- Registering

// You define this. It only registers, and runs before all else in each instance.
void reprise_setup(void);

typedef void reprise_function(reprise_json input);
void reprise_register_workflow(const char *name, reprise_function *begin);
void reprise_register_activity(const char *name, reprise_function *begin);

// ---- In a workflow or an activity

// These end the run or the attempt, and then return. Only the first counts.
void reprise_complete(reprise_json result);
void reprise_fail(const reprise_error *error);
// Fails if there is an error, and otherwise completes. It can serve as a callback.
void reprise_finish(void *unused, reprise_json result, const reprise_error *error);
// Turns down the input of a start, an attempt, a query or a validator.
void reprise_refuse(const char *why);

reprise_wait reprise_sleep(int64_t ms, reprise_callback *then, void *context);

// Asks a wait to stop, if it is open. An activity or a child still gives its
// real outcome. Any other fails with the type "cancelled", and consumes nothing.
void reprise_cancel(reprise_wait wait);
// Why the run or the attempt was cancelled, or NULL. A cancellation stops all
// waits, and fails new ones, except for those that are shielded.
const reprise_error *reprise_cancelled(void);
// Shields the waits that the present function starts from here on, or stops
// doing so. Their callbacks begin with the same setting.
void reprise_shield(bool on);

// In a workflow: namespace, workflow_id, run_id, workflow_type, history_events
// and history_near_limit. In an activity: workflow_id, run_id, key, attempt, env
// and heartbeat.
reprise_json reprise_info(void);
// In a workflow, the time of the event in hand. It counts from the Unix epoch.
int64_t reprise_now_ns(void);
// In a workflow it comes from the run's seed, so make secret keys in an activity.
uint64_t reprise_random(void);
// Writes to the host's log, except during replay.
__attribute__((format(printf, 1, 2))) void reprise_log(const char *format, ...);
// Blocks the run, or fails the attempt or the query.
__attribute__((format(printf, 1, 2), noreturn)) void reprise_panic(const char *format, ...);
// Names the place of the calls that follow. The macros below do it in C and C++.
// The SDK keeps file, which must last for ever.
void reprise_here(const char *file, int line);

// ---- In a workflow
//
// Options may be NULL, and fields that are zero take the defaults. A function
// that returns an error returns NULL if it worked. Its out-parameter may be NULL.

typedef struct reprise_activity_options {
  bool remote; // A worker runs it, and not this module.
  const char *queue;
  int64_t max_attempts; // Negative for no limit.
  int64_t first_backoff_ms, longest_backoff_ms;
  int64_t attempt_timeout_ms, total_timeout_ms, heartbeat_timeout_ms;
  const char *const *non_retryable_types; // Ends with NULL.
} reprise_activity_options;

reprise_wait reprise_activity(const char *name, reprise_json input, const reprise_activity_options *options,
                              reprise_callback *then, void *context);

typedef struct reprise_child_options {
  const char *workflow_id, *queue;
  const char *duplicate_policy;    // "fail", "reuse-closed", "reuse-failed" or "terminate-existing"
  const char *parent_close_policy; // "abandon", "request_cancel" or "terminate"
  int64_t run_timeout_ms;
  reprise_callback *started; // Gets workflow_id and run_id, if the child starts.
} reprise_child_options;

reprise_wait reprise_child(const char *workflow_type, reprise_json input, const reprise_child_options *options,
                           reprise_callback *then, void *context);

// Takes the oldest unread signal of a name, and waits if there is none.
reprise_wait reprise_signal(const char *name, reprise_callback *then, void *context);
// Waits until the target has the signal, and fails if it has no open run or refuses it.
reprise_wait reprise_send_signal(const char *workflow_id, const char *name, reprise_json input,
                                 reprise_callback *then, void *context);

// A query or a validator runs on a copy of the workflow, which is thrown away.
// One that neither answers nor refuses has answered null, which accepts an update.
typedef void reprise_reader(void *context, reprise_json input);
void reprise_on_query(const char *name, reprise_reader *handler, void *context);
void reprise_answer(reprise_json result, const reprise_error *error);

// An update is open until it is finished, by its handler or by a later callback.
typedef void reprise_updater(void *context, reprise_json input, int64_t update);
void reprise_on_update(const char *name, reprise_updater *handler, reprise_reader *validator, void *context);
void reprise_finish_update(int64_t update, reprise_json result, const reprise_error *error);

typedef struct reprise_send_options {
  const char *key, *correlation_id, *channel, *reference;
  reprise_json metadata;
  int64_t expires_at_us;
} reprise_send_options;

// A message is an object with id, stream, from, target, sent_at_us, payload and its options.
const reprise_error *reprise_send(const char *stream, const char *target, reprise_json payload,
                                  const reprise_send_options *options, reprise_json *message);
const reprise_error *reprise_publish(const char *stream, reprise_json payload);
// Consumes the next message, and waits if there is none.
reprise_wait reprise_receive(const char *stream, reprise_callback *then, void *context);
// These three never wait, and only the first consumes. messages is a list.
const reprise_error *reprise_try_receive(const char *stream, int64_t limit, reprise_json *messages);
const reprise_error *reprise_peek(const char *stream, int64_t limit, reprise_json *messages);
const reprise_error *reprise_pending(const char *stream, int64_t *count);

// Records a value. In a replay, recorded is the one in the history.
const reprise_error *reprise_side_effect(reprise_json value, reprise_json *recorded);
// False only while replaying a history that passed this point without the call.
bool reprise_patched(const char *id);
// Gives the run search attributes, from an object. A null removes one, and others
// stay as they were. It takes no step, so adding a call breaks no replay.
const reprise_error *reprise_set_attributes(reprise_json attributes);
// Ends the run once its open updates have finished, and starts the next, which
// gets the unread signals. Until then, another call replaces the input.
void reprise_continue_as_new(reprise_json input);

// ---- In an activity

// A setting from --env, or NULL.
const char *reprise_env(const char *name);
// A NUL follows the value, and is not in its length.
const reprise_error *reprise_secret(const char *name, const char **value, size_t *length);
const reprise_error *reprise_heartbeat(reprise_json progress);
const reprise_error *reprise_emit(const char *stream, reprise_json chunk);

typedef struct reprise_response {
  int status;
  reprise_json header; // A list of strings for each name, which is written like Content-Type.
  const char *body;    // A NUL follows it.
  size_t body_length;
} reprise_response;

typedef void reprise_responder(void *context, const reprise_response *response, const reprise_error *error);

typedef struct reprise_request {
  const char *method, *url;   // No method means GET.
  const char *const *headers; // A name, its value, the next name and so on. Ends with NULL.
  const void *body;
  size_t body_length;
  reprise_responder *on_chunk; // If set, it gets the body piece by piece, and the callback gets none.
} reprise_request;

// Calls back once the whole response has come. It follows no redirect.
reprise_wait reprise_http(const reprise_request *request, reprise_responder *then, void *context);

// ---- JSON
//
// A reader gives NULL or false for what is missing or of another type, and then
// leaves its out-parameter alone. So calls can be nested.

reprise_json reprise_field(reprise_json object, const char *name);
reprise_json reprise_item(reprise_json list, size_t index);
// Gives each value of a list or an object in turn, and then NULL. Begin with the
// whole of it in *rest. If name is not NULL, it gets each field's name, as
// reprise_text gives that with no length.
reprise_json reprise_next(const char **rest, const char **name);

bool reprise_is_null(reprise_json value);
bool reprise_bool(reprise_json value, bool *out);
// It is exact: a fraction, an exponent or a number out of range gives false.
bool reprise_int(reprise_json value, int64_t *out);
bool reprise_double(reprise_json value, double *out);
// A string's UTF-8. It gives NULL for half of a surrogate pair, and for a string
// that holds a NUL unless there is a length to tell it by.
const char *reprise_text(reprise_json value, size_t *length);

// These make a JSON string. Text must pass through one before it goes into JSON.
reprise_json reprise_quote(const char *text);
reprise_json reprise_quote_n(const char *text, size_t length);
// Like sprintf, into memory of the SDK's.
__attribute__((format(printf, 1, 2))) const char *reprise_format(const char *format, ...);

#ifdef __cplusplus
}
#endif

#ifndef REPRISE_IMPLEMENTATION

// A panic, a mismatch in a replay and `reprise stack` name the caller's line.
#define REPRISE_AT_(call) (reprise_here(__FILE__, __builtin_LINE()), call)
#define reprise_activity(...) REPRISE_AT_(reprise_activity(__VA_ARGS__))
#define reprise_answer(...) REPRISE_AT_(reprise_answer(__VA_ARGS__))
#define reprise_cancel(...) REPRISE_AT_(reprise_cancel(__VA_ARGS__))
#define reprise_child(...) REPRISE_AT_(reprise_child(__VA_ARGS__))
#define reprise_complete(...) REPRISE_AT_(reprise_complete(__VA_ARGS__))
#define reprise_continue_as_new(...) REPRISE_AT_(reprise_continue_as_new(__VA_ARGS__))
#define reprise_fail(...) REPRISE_AT_(reprise_fail(__VA_ARGS__))
#define reprise_finish(...) REPRISE_AT_(reprise_finish(__VA_ARGS__))
#define reprise_finish_update(...) REPRISE_AT_(reprise_finish_update(__VA_ARGS__))
#define reprise_http(...) REPRISE_AT_(reprise_http(__VA_ARGS__))
#define reprise_on_query(...) REPRISE_AT_(reprise_on_query(__VA_ARGS__))
#define reprise_on_update(...) REPRISE_AT_(reprise_on_update(__VA_ARGS__))
#define reprise_panic(...) REPRISE_AT_(reprise_panic(__VA_ARGS__))
#define reprise_patched(...) REPRISE_AT_(reprise_patched(__VA_ARGS__))
#define reprise_peek(...) REPRISE_AT_(reprise_peek(__VA_ARGS__))
#define reprise_pending(...) REPRISE_AT_(reprise_pending(__VA_ARGS__))
#define reprise_publish(...) REPRISE_AT_(reprise_publish(__VA_ARGS__))
#define reprise_receive(...) REPRISE_AT_(reprise_receive(__VA_ARGS__))
#define reprise_refuse(...) REPRISE_AT_(reprise_refuse(__VA_ARGS__))
#define reprise_register_activity(...) REPRISE_AT_(reprise_register_activity(__VA_ARGS__))
#define reprise_register_workflow(...) REPRISE_AT_(reprise_register_workflow(__VA_ARGS__))
#define reprise_send(...) REPRISE_AT_(reprise_send(__VA_ARGS__))
#define reprise_send_signal(...) REPRISE_AT_(reprise_send_signal(__VA_ARGS__))
#define reprise_set_attributes(...) REPRISE_AT_(reprise_set_attributes(__VA_ARGS__))
#define reprise_side_effect(...) REPRISE_AT_(reprise_side_effect(__VA_ARGS__))
#define reprise_signal(...) REPRISE_AT_(reprise_signal(__VA_ARGS__))
#define reprise_sleep(...) REPRISE_AT_(reprise_sleep(__VA_ARGS__))
#define reprise_try_receive(...) REPRISE_AT_(reprise_try_receive(__VA_ARGS__))

#else // The implementation. Nothing below is promised.

#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- The ABI

#define IMPORT(name) __attribute__((import_module("reprise"), import_name(#name)))
IMPORT(read) void host_read(void *to);
IMPORT(now) int64_t host_now(void);
IMPORT(random) void host_random(void *to, size_t length);

typedef int32_t host_function(const char *head, size_t head_length, const void *body, size_t body_length);
IMPORT(activity) host_function host_activity;
IMPORT(answer) host_function host_answer;
IMPORT(backlog) host_function host_backlog;
IMPORT(cancel_step) host_function host_cancel_step;
IMPORT(child) host_function host_child;
IMPORT(complete) host_function host_complete;
IMPORT(continue_as_new) host_function host_continue_as_new;
IMPORT(count) host_function host_count;
IMPORT(emit) host_function host_emit;
IMPORT(fail) host_function host_fail;
IMPORT(finish_update) host_function host_finish_update;
IMPORT(heartbeat) host_function host_heartbeat;
IMPORT(http_close) host_function host_http_close;
IMPORT(http_read) host_function host_http_read;
IMPORT(http_request) host_function host_http_request;
IMPORT(info) host_function host_info;
IMPORT(log) host_function host_log;
IMPORT(patched) host_function host_patched;
IMPORT(peek) host_function host_peek;
IMPORT(publish) host_function host_publish;
IMPORT(receive) host_function host_receive;
IMPORT(refuse) host_function host_refuse;
IMPORT(secret) host_function host_secret;
IMPORT(send) host_function host_send;
IMPORT(set_attributes) host_function host_set_attributes;
IMPORT(side_effect) host_function host_side_effect;
IMPORT(signal) host_function host_signal;

enum {
  ON_DESCRIBE, ON_START, ON_WAKE, ON_STEP_DONE, ON_STEP_FAILED, ON_SIGNAL, ON_CANCEL,
  ON_ATTEMPT, ON_CHILD_STARTED, ON_MESSAGE, ON_UPDATE, ON_QUERY, ON_VALIDATE, ON_STACK,
};

enum {
  // The shortest sleep that the host records. It ends the event in hand.
  NEXT_EVENT_NS = 1000,
  // The rest of the host's limits on one event is left for what the workflow does with each message.
  RECEIVES_PER_EVENT = 1000,
  RECEIVED_BYTES_PER_EVENT = 16 << 20,
  MAX_REPORTED = 32,
  MAX_WAITS_SHOWN = 100,
};

// ---- Panics and memory

typedef struct { const char *file; int line; } location;
static location here;

void reprise_here(const char *file, int line) { here = (location){file, line}; }

void reprise_panic(const char *format, ...) {
  // It takes nothing from the heap, which may be what has failed.
  char message[1024];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  fflush(stdout);
  fprintf(stderr, here.file ? "panic: %s (%s:%d)\n" : "panic: %s\n", message, here.file, here.line);
  __builtin_trap();
}

static void *allocated(void *memory) {
  if (!memory) reprise_panic("out of memory");
  return memory;
}

static char *copy(const char *text) {
  size_t size = strlen(text) + 1;
  return memcpy(allocated(malloc(size)), text, size);
}

// A loan is memory that lasts until the user's present function has returned.
typedef struct loan { struct loan *next; _Alignas(int64_t) char bytes[]; } loan;
static loan *loans;

// The bytes are followed by a NUL.
static void *lend(size_t size) {
  loan *fresh = allocated(malloc(sizeof *fresh + size + 1));
  fresh->next = loans;
  fresh->bytes[size] = 0;
  loans = fresh;
  return fresh->bytes;
}

static char *lend_copy(const char *bytes, size_t length) { return memcpy(lend(length), bytes, length); }

static void end_loans(void) {
  for (loan *next; loans; loans = next) {
    next = loans->next;
    free(loans);
  }
}

typedef struct { char *bytes; size_t length, capacity; } buffer;

static void append_n(buffer *b, const char *bytes, size_t length) {
  if (b->length + length >= b->capacity) {
    b->capacity = b->length + b->length / 2 + length + 64;
    b->bytes = allocated(realloc(b->bytes, b->capacity));
  }
  memcpy(b->bytes + b->length, bytes, length);
  b->bytes[b->length += length] = 0;
}

static void append(buffer *b, const char *text) { append_n(b, text, strlen(text)); }

// Frees the buffer, and lends its text with an ending.
static const char *ended_with(buffer *b, const char *ending) {
  append(b, ending);
  const char *text = lend_copy(b->bytes, b->length);
  free(b->bytes);
  return text;
}

static const char *format_list(const char *format, va_list args) {
  va_list again;
  va_copy(again, args);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (length < 0) reprise_panic("the format \"%s\" cannot be applied", format);
  char *text = lend((size_t)length);
  vsnprintf(text, (size_t)length + 1, format, args);
  return text;
}

const char *reprise_format(const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *text = format_list(format, args);
  va_end(args);
  return text;
}

// ---- Reading JSON. The host checks what crosses, so other text need only be safe to read.

static const char *skip_space(const char *p) {
  while (*p == ' ' || *p == '\n' || *p == '\t' || *p == '\r') p++;
  return p;
}

static const char *skip_string(const char *p) {
  for (p++; *p && *p != '"'; p++)
    if (*p == '\\' && p[1]) p++;
  return *p ? p + 1 : p;
}

static const char *skip_value(const char *p) {
  if (*p != '"' && *p != '[' && *p != '{') return p + strcspn(p, ",:]} \n\t\r");
  size_t depth = 0;
  do {
    if (*p == '[' || *p == '{') depth++;
    if (*p == ']' || *p == '}') depth--;
    p = *p == '"' ? skip_string(p) : p + 1;
  } while (*p && depth > 0);
  return p;
}

static bool begins(reprise_json value, char first) { return value && *skip_space(value) == first; }
static bool same(const char *a, const char *b) { return strcmp(a, b) == 0; }

// A member of a list has no name.
typedef struct { const char *name, *value, *end; } member;

static bool next_member(const char **rest, member *m) {
  if (!begins(*rest, '[') && !begins(*rest, '{') && !begins(*rest, ',')) return false;
  m->name = NULL;
  m->value = skip_space(skip_space(*rest) + 1);
  m->end = skip_value(m->value);
  if (begins(m->end, ':')) {
    m->name = m->value;
    m->value = skip_space(skip_space(m->end) + 1);
    m->end = skip_value(m->value);
  }
  *rest = m->end;
  return m->end > m->value;
}

static reprise_json value_of(member m) { return lend_copy(m.value, (size_t)(m.end - m.value)); }

reprise_json reprise_next(const char **rest, const char **name) {
  member m;
  if (!next_member(rest, &m)) return NULL;
  if (name) *name = reprise_text(m.name, NULL);
  return value_of(m);
}

reprise_json reprise_item(reprise_json list, size_t index) {
  if (!begins(list, '[')) return NULL;
  for (member m; next_member(&list, &m); index--)
    if (index == 0) return value_of(m);
  return NULL;
}

// The code unit of a \uXXXX at p, or -1.
static int32_t escaped_unit(const char *p) {
  if (p[0] != '\\' || p[1] != 'u') return -1;
  int32_t unit = 0;
  for (int i = 2; i < 6; i++) {
    int digit = p[i] - '0', letter = (p[i] | 0x20) - 'a';
    if (digit >= 0 && digit < 10) unit = unit * 16 + digit;
    else if (letter >= 0 && letter < 6) unit = unit * 16 + letter + 10;
    else return -1;
  }
  return unit;
}

// Reads one byte or escape of a string into at most 4 bytes. Returns how many, or 0 if there is none.
static size_t unescape(const char **from, char *to) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *p = *from;
  if (!*p || *p == '"') return 0;
  if (*p != '\\') {
    *to = *(*from)++;
    return 1;
  }
  int32_t c = escaped_unit(p);
  if (c < 0) {
    const char *letter = p[1] ? strchr(letters, p[1]) : NULL;
    if (!letter) return 0;
    *to = meanings[letter - letters];
    *from += 2;
    return 1;
  }
  *from += 6;
  if (c >> 10 == 0xD800 >> 10 && escaped_unit(*from) / 0x400 == 0xDC00 >> 10) {
    c = 0x10000 + ((c & 0x3FF) << 10) + (escaped_unit(*from) & 0x3FF);
    *from += 6;
  } else if (c >= 0xD800 && c <= 0xDFFF) {
    *from = p;
    return 0;
  }
  size_t length = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
  for (size_t i = length - 1; i > 0; i--, c >>= 6) to[i] = (char)(0x80 | (c & 0x3F));
  to[0] = (char)(length == 1 ? c : (0xFF00 >> length) | c);
  return length;
}

const char *reprise_text(reprise_json value, size_t *length) {
  if (!begins(value, '"')) return NULL;
  const char *p = skip_space(value);
  char *text = lend((size_t)(skip_string(p) - p)), *end = text;
  p++;
  for (size_t n; (n = unescape(&p, end)) > 0;) end += n;
  *end = 0;
  if (*p != '"' || (!length && text + strlen(text) != end)) return NULL;
  if (length) *length = (size_t)(end - text);
  return text;
}

static bool spells(const char *quoted, const char *name) {
  if (!begins(quoted++, '"')) return false;
  char bytes[4];
  for (size_t n; (n = unescape(&quoted, bytes)) > 0; name += n)
    if (!*name || strncmp(name, bytes, n) != 0) return false;
  return !*name && *quoted == '"';
}

reprise_json reprise_field(reprise_json object, const char *name) {
  if (!begins(object, '{')) return NULL;
  // Of two with one name the last counts, as in the other SDKs.
  member found = {0};
  for (member m; next_member(&object, &m);)
    if (spells(m.name, name)) found = m;
  return found.value ? value_of(found) : NULL;
}

static bool is_word(reprise_json value, const char *word) {
  size_t length = strlen(word);
  return value && strncmp(skip_space(value), word, length) == 0 && !*skip_space(skip_space(value) + length);
}

bool reprise_is_null(reprise_json value) { return !value || is_word(value, "null"); }

bool reprise_bool(reprise_json value, bool *out) {
  if (!is_word(value, "true") && !is_word(value, "false")) return false;
  *out = begins(value, 't');
  return true;
}

bool reprise_int(reprise_json value, int64_t *out) {
  if (!value) return false;
  char *end;
  errno = 0;
  int64_t number = strtoll(value, &end, 10);
  if (errno || end == value || *skip_space(end)) return false;
  *out = number;
  return true;
}

bool reprise_double(reprise_json value, double *out) {
  if (!value) return false;
  char *end;
  double number = strtod(value, &end);
  if (!isfinite(number) || end == value || *skip_space(end)) return false;
  *out = number;
  return true;
}

// ---- Writing JSON

reprise_json reprise_quote_n(const char *text, size_t length) {
  buffer b = {0};
  append(&b, "\"");
  size_t done = 0;
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)text[i];
    if (c >= ' ' && c != '"' && c != '\\') continue;
    char escape[8];
    snprintf(escape, sizeof escape, c < ' ' ? "\\u%04x" : "\\%c", c);
    append_n(&b, text + done, i - done);
    append(&b, escape);
    done = i + 1;
  }
  if (done < length) append_n(&b, text + done, length - done);
  return ended_with(&b, "\"");
}

reprise_json reprise_quote(const char *text) { return text ? reprise_quote_n(text, strlen(text)) : "null"; }

static reprise_json or_null(reprise_json value) { return value ? value : "null"; }
static reprise_json as_arguments(reprise_json input) { return reprise_format("[%s]", or_null(input)); }
static reprise_json first_argument(reprise_json arguments) { return or_null(reprise_item(arguments, 0)); }

static void put_item(buffer *list, reprise_json value) {
  append(list, list->length ? "," : "[");
  append(list, value);
}

// These leave out a field that is NULL or zero.
static void put(buffer *object, const char *name, reprise_json value) {
  if (!value) return;
  append(object, object->length ? "," : "{");
  append(object, reprise_quote(name));
  append(object, ":");
  append(object, value);
}

static void put_text(buffer *object, const char *name, const char *text) {
  if (text) put(object, name, reprise_quote(text));
}

static void put_int(buffer *object, const char *name, int64_t number) {
  if (number) put(object, name, reprise_format("%lld", (long long)number));
}

static reprise_json end_list(buffer *list) { return ended_with(list, list->length ? "]" : "[]"); }
static reprise_json end_object(buffer *object) { return ended_with(object, object->length ? "}" : "{}"); }
static reprise_json name_head(const char *name) { return reprise_format("{\"name\":%s}", reprise_quote(name)); }
static reprise_json step_head(int64_t step) { return reprise_format("{\"step\":%lld}", (long long)step); }

// ---- Errors, and calls to the host

static const char *or_empty(const char *text) { return text ? text : ""; }

// A string that C cannot hold is left as JSON, so that none of it is lost.
static const char *text_or_json(reprise_json value) {
  const char *text = reprise_text(value, NULL);
  return text ? text : or_empty(value);
}

static reprise_error *decode_error(reprise_json text) {
  reprise_error *error = lend(sizeof *error);
  *error = (reprise_error){
      .type = text_or_json(reprise_field(text, "type")),
      .message = text_or_json(reprise_field(text, "message")),
      .details = reprise_field(text, "details"),
  };
  // Only another deploy can allow what this one does not.
  error->non_retryable = is_word(reprise_field(text, "non_retryable"), "true") || same(error->type, "not_allowed");
  return error;
}

static reprise_json encode_error(const reprise_error *error) {
  buffer object = {0};
  put_text(&object, "type", error->type);
  put_text(&object, "message", or_empty(error->message));
  put(&object, "details", error->details);
  put(&object, "non_retryable", error->non_retryable ? "true" : NULL);
  put_int(&object, "step", error->step);
  return end_object(&object);
}

// The text of a reply that failed is its error's JSON.
typedef struct { const char *text; size_t length; const reprise_error *error; } reply;

static reply call_n(host_function *function, reprise_json head, const void *body, size_t body_length) {
  int32_t result = function(head, head ? strlen(head) : 0, body, body_length);
  size_t length = (size_t)abs(result);
  char *text = lend(length);
  if (length > 0) host_read(text);
  reply r = {text, length, result < 0 ? decode_error(text) : NULL};
  if (r.error && same(r.error->type, "mismatch")) {
    reprise_json where = reprise_quote(here.file ? reprise_format("%s:%d", here.file, here.line) : "");
    host_answer(NULL, 0, where, strlen(where));
  }
  return r;
}

static reply call(host_function *function, reprise_json head, const char *body) {
  return call_n(function, head, body, body ? strlen(body) : 0);
}

static const char *must(reply r) {
  if (r.error) reprise_panic("%s", r.error->message);
  return r.text;
}

static const reprise_error *give(reply r, const char **out) {
  if (out) *out = r.error ? NULL : r.text;
  return r.error;
}

// ---- Ordered sets. They are trees, so that no event costs more as waits pile up.

typedef struct { void *root; size_t size; } set;

typedef struct {
  const char *name;
  int64_t rank, id;
  void *owner;
  set *in;
} entry;

static int compare(const void *left, const void *right) {
  const entry *a = left, *b = right;
  int by_name = strcmp(a->name, b->name);
  if (by_name) return by_name;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

static void leave(entry *e) {
  if (!e->in) return;
  tdelete(e, &e->in->root, compare);
  e->in->size--;
  e->in = NULL;
}

static void move(entry *e, set *to, const char *name, int64_t rank) {
  leave(e);
  e->name = name;
  e->rank = rank;
  e->in = to;
  to->size++;
  allocated(tsearch(e, &to->root, compare));
}

// tfind has no lower bound, but the last entry at which it turns left is one.
static const entry *last_left_turn;

static int descend(const void *probe, const void *e) {
  if (compare(probe, e) >= 0) return 1;
  last_left_turn = e;
  return -1;
}

static const entry *after(set *s, const entry *probe) {
  last_left_turn = NULL;
  tfind(probe, &s->root, descend);
  return last_left_turn;
}

static const entry *first(set *s) { return after(s, &(entry){.name = "", .rank = INT64_MIN}); }

static void *first_named(set *s, const char *name) {
  const entry *e = after(s, &(entry){.name = name, .rank = INT64_MIN});
  return e && same(e->name, name) ? e->owner : NULL;
}

static void *with_rank(set *s, int64_t rank) {
  const entry *e = after(s, &(entry){.name = "", .rank = rank, .id = -1});
  return e && e->rank == rank ? e->owner : NULL;
}

// A binding is a name in a set, with the functions or the count that it stands for, if any.
typedef struct {
  entry entry;
  reprise_function *begin;
  reprise_reader *read;
  reprise_updater *update;
  void *context;
  int64_t count;
  char name[];
} binding;

static binding *bind_name(set *s, const char *name) {
  binding *b = first_named(s, name);
  if (b) return b;
  size_t size = strlen(name) + 1;
  b = allocated(calloc(1, sizeof *b + size));
  b->entry.owner = b;
  move(&b->entry, s, memcpy(b->name, name, size), 0);
  return b;
}

static void unbind_name(set *s, const char *name) {
  binding *b = first_named(s, name);
  if (b) leave(&b->entry);
  free(b);
}

static reprise_json names_in(set *s) {
  buffer list = {0};
  for (const entry *e = first(s); e; e = after(s, e)) put_item(&list, reprise_quote(e->name));
  return end_list(&list);
}

// ---- The state of the instance

static enum { FRESH, IN_SETUP, IDLE, IN_WORKFLOW, IN_ACTIVITY } stage;
static set workflows, activities, queries, updates;

// Waits and signals share one count, which gives the order in which they came.
static int64_t last_id;
static bool shielding;

static struct { bool read_only, answered, starts_run; size_t receives, received_bytes; } event;

// The run, or the attempt.
static struct {
  bool ended;
  char *cancellation;
  set open_updates, unpatched;
  char *next_input; // Set once the run is to continue as new.
  int64_t continue_at;
  location continued_from;
} run;

static void need_workflow(const char *function) {
  if (stage != IN_WORKFLOW) reprise_panic("%s works only in a workflow", function);
}

static void need_name(const char *function, const char *name) {
  if (!name || !*skip_space(name)) reprise_panic("%s was given a blank name", function);
}

static void register_in(set *s, const char *name, reprise_function *begin) {
  if (stage != IN_SETUP) reprise_panic("register workflows and activities in reprise_setup");
  need_name("registering", name);
  if (!begin) reprise_panic("\"%s\" is registered with no function", name);
  if (first_named(s, name)) reprise_panic("\"%s\" is registered twice", name);
  bind_name(s, name)->begin = begin;
}

void reprise_register_workflow(const char *name, reprise_function *begin) { register_in(&workflows, name, begin); }
void reprise_register_activity(const char *name, reprise_function *begin) { register_in(&activities, name, begin); }

reprise_json reprise_info(void) { return must(call(host_info, NULL, NULL)); }
int64_t reprise_now_ns(void) { return host_now(); }

uint64_t reprise_random(void) {
  uint64_t number;
  host_random(&number, sizeof number);
  return number;
}

void reprise_log(const char *format, ...) {
  va_list args;
  va_start(args, format);
  call(host_log, NULL, format_list(format, args));
  va_end(args);
}

// ---- Outcomes

// Only the details can be malformed, and the failure matters more than they do.
static reprise_error without_details(const reprise_error *error, const reprise_error *why) {
  reprise_error plain = *error;
  plain.message = reprise_format("%s (its details were dropped: %s)", or_empty(error->message), why->message);
  plain.details = NULL;
  return plain;
}

static reprise_error unrecordable(const reprise_error *why) {
  return (reprise_error){
      .type = why->type, .message = reprise_format("the result cannot be recorded: %s", why->message), .non_retryable = true};
}

static bool may_end(void) {
  if (event.read_only) reprise_panic("a query or a validator cannot end the run: call reprise_answer");
  return !run.ended;
}

void reprise_fail(const reprise_error *error) {
  if (!error) reprise_panic("reprise_fail was given no error");
  if (!may_end()) return;
  run.ended = true;
  const reprise_error *why = call(host_fail, encode_error(error), NULL).error;
  if (!why) return;
  reprise_error plain = without_details(error, why);
  must(call(host_fail, encode_error(&plain), NULL));
}

static void end_with(host_function *function, reprise_json head, reprise_json body) {
  const reprise_error *why = call(function, head, body).error;
  if (why) {
    reprise_error failure = unrecordable(why);
    reprise_fail(&failure);
  }
  run.ended = true;
}

void reprise_complete(reprise_json result) {
  if (may_end()) end_with(host_complete, NULL, or_null(result));
}

void reprise_finish(void *unused, reprise_json result, const reprise_error *error) {
  (void)unused;
  if (error) reprise_fail(error);
  else reprise_complete(result);
}

static void refuse(const reprise_error *why) {
  bool *over = event.read_only ? &event.answered : &run.ended;
  if (!*over) must(call(host_refuse, encode_error(why), NULL));
  *over = true;
}

void reprise_refuse(const char *why) {
  // During a signal's event the host would take it, but only if that signal were not yet in history.
  if (stage == IN_WORKFLOW && !event.starts_run && !event.read_only && !run.ended)
    reprise_panic("reprise_refuse works only for a start, an attempt, a query or a validator");
  refuse(&(reprise_error){.type = "invalid_input", .message = why});
}

static reply try_to_respond(host_function *function, int64_t update, reprise_json result, const reprise_error *error) {
  buffer head = {0};
  put_int(&head, "update", update);
  put(&head, "error", error ? encode_error(error) : NULL);
  return call(function, end_object(&head), error ? NULL : or_null(result));
}

static void respond(host_function *function, int64_t update, reprise_json result, const reprise_error *error) {
  const reprise_error *why = try_to_respond(function, update, result, error).error;
  if (!why) return;
  reprise_error failure = error ? without_details(error, why) : unrecordable(why);
  must(try_to_respond(function, update, NULL, &failure));
}

// ---- Waits

typedef enum { TIMER, ACTIVITY, CHILD, SENT_SIGNAL, SIGNAL, MESSAGE, HTTP } wait_kind;

typedef struct {
  entry listing; // In waits.
  entry place;   // In the one set that says what it is waiting for.
  wait_kind kind;
  char *name;
  location origin;
  bool shielded, stopping, settled, failed;
  int64_t step;
  char *outcome;
  reprise_callback *then, *started;
  void *context;
  reprise_responder *respond, *on_chunk;
  buffer body;
} waiter;

static set waits;     // By ID.
static set ready;     // By turn.
static set timers;    // By when they are due.
static set steps;     // By step.
static set listeners; // By the signal's name.
static set receivers; // By stream.
static set postponed; // Receivers that must wait for the next event.

// It takes over text, which is an error if the wait has failed.
static void settle(waiter *w, char *text, bool failed) {
  if (w->kind == HTTP && w->step) call(host_http_close, step_head(w->step), NULL);
  free(w->outcome);
  w->outcome = text;
  w->settled = true;
  w->failed = failed;
  move(&w->place, &ready, "", ++last_id);
}

// A wait that may not begin comes back settled.
static waiter *new_wait(wait_kind kind, const char *name, reprise_callback *then, void *context) {
  if (stage < IN_WORKFLOW) reprise_panic("only a workflow or an activity can wait");
  waiter *w = allocated(malloc(sizeof *w));
  *w = (waiter){
      .listing = {.owner = w}, .place = {.id = ++last_id, .owner = w}, .kind = kind, .name = copy(or_empty(name)),
      .origin = here, .shielded = shielding, .then = then, .context = context};
  move(&w->listing, &waits, "", w->place.id);
  if (event.read_only) {
    settle(w, copy("{\"type\":\"read_only\",\"message\":\"a query or a validator may neither change the run nor wait\"}"), true);
  } else if (run.cancellation && !shielding) {
    settle(w, copy(run.cancellation), true);
  }
  return w;
}

static void free_wait(waiter *w) {
  leave(&w->listing);
  leave(&w->place);
  free(w->name);
  free(w->outcome);
  free(w->body.bytes);
  free(w);
}

static void stop(waiter *w, reprise_json why) {
  if (w->settled || w->stopping || run.ended || event.read_only) return;
  w->stopping = true;
  // A step's outcome comes whether or not the host can stop it.
  if (w->step && w->kind != HTTP) call(host_cancel_step, step_head(w->step), NULL);
  else settle(w, copy(why), true);
}

void reprise_cancel(reprise_wait wait) {
  waiter *w = with_rank(&waits, wait);
  if (w) stop(w, "{\"type\":\"cancelled\",\"message\":\"the wait was cancelled\"}");
}

const reprise_error *reprise_cancelled(void) { return run.cancellation ? decode_error(run.cancellation) : NULL; }
void reprise_shield(bool on) { shielding = on; }

static void on_cancel(reprise_json why) {
  if (run.cancellation) return;
  run.cancellation = copy(*why ? why : "{\"type\":\"cancelled\",\"message\":\"it was cancelled\"}");
  for (const entry *e = first(&waits); e; e = after(&waits, e)) {
    waiter *w = e->owner;
    here = w->origin;
    if (!w->shielded) stop(w, run.cancellation);
  }
}

// Comes before each of a wait's callbacks.
static void resume(const waiter *w) {
  here = w->origin;
  shielding = w->shielded;
}

reprise_wait reprise_sleep(int64_t ms, reprise_callback *then, void *context) {
  waiter *w = new_wait(TIMER, NULL, then, context);
  int64_t now = host_now(), longest_ms = (INT64_MAX - now) / 1000000;
  if (!w->settled) move(&w->place, &timers, "", now + (ms < 0 ? 0 : ms < longest_ms ? ms : longest_ms) * 1000000);
  return w->place.id;
}

// ---- Steps

static reprise_wait await_step(waiter *w, host_function *function, reprise_json head, const void *body, size_t length) {
  if (w->settled) return w->place.id;
  reply r = call_n(function, head, body, length);
  if (r.error) {
    settle(w, copy(r.text), true);
    return w->place.id;
  }
  move(&w->place, &steps, "", strtoll(r.text, NULL, 10));
  // The reads of a response are steps too, but it is known by its request's.
  if (!w->step) w->step = w->place.rank;
  return w->place.id;
}

static reprise_wait command(waiter *w, host_function *function, buffer *head, reprise_json input) {
  reprise_json arguments = as_arguments(input);
  return await_step(w, function, end_object(head), arguments, strlen(arguments));
}

reprise_wait reprise_activity(const char *name, reprise_json input, const reprise_activity_options *options,
                              reprise_callback *then, void *context) {
  reprise_activity_options o = options ? *options : (reprise_activity_options){0};
  buffer head = {0}, types = {0};
  put_text(&head, "name", name);
  put(&head, "remote", o.remote ? "true" : NULL);
  put_text(&head, "queue", o.queue);
  put_int(&head, "max_attempts", o.max_attempts < 0 ? -1 : o.max_attempts);
  put_int(&head, "first_backoff_ms", o.first_backoff_ms);
  put_int(&head, "longest_backoff_ms", o.longest_backoff_ms);
  put_int(&head, "attempt_timeout_ms", o.attempt_timeout_ms);
  put_int(&head, "total_timeout_ms", o.total_timeout_ms);
  put_int(&head, "heartbeat_timeout_ms", o.heartbeat_timeout_ms);
  for (const char *const *type = o.non_retryable_types; type && *type; type++) put_item(&types, reprise_quote(*type));
  put(&head, "non_retryable_types", types.length ? end_list(&types) : NULL);
  return command(new_wait(ACTIVITY, name, then, context), host_activity, &head, input);
}

reprise_wait reprise_child(const char *workflow_type, reprise_json input, const reprise_child_options *options,
                           reprise_callback *then, void *context) {
  reprise_child_options o = options ? *options : (reprise_child_options){0};
  buffer head = {0};
  put_text(&head, "workflow_type", workflow_type);
  put_text(&head, "workflow_id", o.workflow_id);
  put_text(&head, "queue", o.queue);
  put_text(&head, "duplicate_policy", o.duplicate_policy);
  put_text(&head, "parent_close_policy", o.parent_close_policy);
  put_int(&head, "run_timeout_ms", o.run_timeout_ms);
  waiter *w = new_wait(CHILD, workflow_type, then, context);
  w->started = o.started;
  return command(w, host_child, &head, input);
}

reprise_wait reprise_send_signal(const char *workflow_id, const char *name, reprise_json input,
                                 reprise_callback *then, void *context) {
  buffer head = {0};
  put_text(&head, "target", workflow_id);
  put_text(&head, "name", name);
  return command(new_wait(SENT_SIGNAL, name, then, context), host_signal, &head, input);
}

static void on_child_started(waiter *w, reprise_json ids) {
  if (!w || !w->started) return;
  reprise_callback *started = w->started;
  // A redrive may start the child again, under the same step.
  w->started = NULL;
  resume(w);
  started(w->context, ids, NULL);
}

const reprise_error *reprise_side_effect(reprise_json value, reprise_json *recorded) {
  return give(call(host_side_effect, NULL, or_null(value)), recorded);
}

const reprise_error *reprise_set_attributes(reprise_json attributes) {
  return call(host_set_attributes, NULL, or_null(attributes)).error;
}

bool reprise_patched(const char *id) {
  need_workflow(__func__);
  need_name(__func__, id);
  // A query repeats the last decision.
  if (!event.read_only && !run.ended) {
    if (is_word(must(call(host_patched, name_head(id), NULL)), "true")) unbind_name(&run.unpatched, id);
    else bind_name(&run.unpatched, id);
  }
  return !first_named(&run.unpatched, id);
}

// ---- What an activity reaches

const char *reprise_env(const char *name) {
  return reprise_text(reprise_field(reprise_field(reprise_info(), "env"), name), NULL);
}

const reprise_error *reprise_secret(const char *name, const char **value, size_t *length) {
  reply r = call(host_secret, name_head(name), NULL);
  if (length) *length = r.error ? 0 : r.length;
  return give(r, value);
}

const reprise_error *reprise_heartbeat(reprise_json progress) { return call(host_heartbeat, NULL, or_null(progress)).error; }

const reprise_error *reprise_emit(const char *stream, reprise_json chunk) {
  return call(host_emit, name_head(stream), or_null(chunk)).error;
}

static reprise_json encode_headers(const char *const *pairs) {
  buffer object = {0};
  // A repeated name is written again with all its values so far, and the host takes the last.
  for (const char *const *pair = pairs; pair && pair[0]; pair += 2) {
    if (!pair[1]) reprise_panic("the header %s has no value", pair[0]);
    buffer values = {0};
    for (const char *const *earlier = pairs; earlier <= pair; earlier += 2)
      if (same(earlier[0], pair[0])) put_item(&values, reprise_quote(earlier[1]));
    put(&object, pair[0], end_list(&values));
  }
  return end_object(&object);
}

reprise_wait reprise_http(const reprise_request *request, reprise_responder *then, void *context) {
  buffer head = {0};
  put_text(&head, "method", request->method ? request->method : "GET");
  put_text(&head, "url", request->url);
  put(&head, "header", encode_headers(request->headers));
  waiter *w = new_wait(HTTP, request->url, NULL, context);
  w->respond = then;
  w->on_chunk = request->on_chunk;
  return await_step(w, host_http_request, end_object(&head), request->body, request->body_length);
}

static const reprise_response *response_of(const waiter *w, const char *body, size_t length) {
  int64_t status = 0;
  reprise_int(reprise_field(w->outcome, "status"), &status);
  reprise_response *response = lend(sizeof *response);
  *response = (reprise_response){(int)status, reprise_field(w->outcome, "header"), or_empty(body), length};
  return response;
}

// First comes the response's head, then its body in pieces, and then an empty piece.
static void on_http(waiter *w, const char *bytes, size_t length) {
  if (!w->outcome) {
    w->outcome = copy(bytes);
  } else if (length == 0) {
    settle(w, copy(w->outcome), false);
  } else if (w->on_chunk) {
    resume(w);
    w->on_chunk(w->context, response_of(w, bytes, length), NULL);
  } else {
    append_n(&w->body, bytes, length);
  }
  if (!run.ended) await_step(w, host_http_read, step_head(w->step), NULL, 0);
}

static void on_step(waiter *w, const char *body, size_t length, bool failed) {
  if (w && w->kind == HTTP && !failed) on_http(w, body, length);
  else if (w) settle(w, copy(length ? body : "null"), failed);
}

// ---- Signals. One is read only as its callback is called, so a wait that is cancelled loses none.

typedef struct {
  entry by_name, by_arrival;
  char *name, *arguments;
} unread_signal;

static set unread, arrivals, listening, unread_counts;
static struct { size_t bytes; bool changed; } backlog;

// A wait's turn is its signal's arrival, so signals of different names stay in order.
static void offer_signal(waiter *w) {
  unread_signal *s = first_named(&unread, w->name);
  if (s) move(&w->place, &ready, "", s->by_name.rank);
  else move(&w->place, &listeners, w->name, 0);
}

reprise_wait reprise_signal(const char *name, reprise_callback *then, void *context) {
  need_workflow(__func__);
  need_name(__func__, name);
  if (listening.size < MAX_REPORTED && !first_named(&listening, name)) {
    bind_name(&listening, name);
    backlog.changed = true;
  }
  waiter *w = new_wait(SIGNAL, name, then, context);
  if (!w->settled) offer_signal(w);
  return w->place.id;
}

static void on_signal(const char *name, reprise_json arguments) {
  unread_signal *s = allocated(malloc(sizeof *s));
  *s = (unread_signal){{.owner = s}, {.owner = s}, copy(name), copy(*arguments ? arguments : "[]")};
  move(&s->by_name, &unread, s->name, ++last_id);
  move(&s->by_arrival, &arrivals, "", last_id);
  bind_name(&unread_counts, name)->count++;
  backlog.bytes += strlen(s->arguments);
  backlog.changed = true;
  for (waiter *w; (w = first_named(&listeners, name));) offer_signal(w);
}

static reprise_json take_signal(waiter *w) {
  unread_signal *s = first_named(&unread, w->name);
  if (!s || s->by_name.rank != w->place.rank) {
    offer_signal(w);
    return NULL;
  }
  reprise_json value = first_argument(s->arguments);
  if (--bind_name(&unread_counts, s->name)->count == 0) unbind_name(&unread_counts, s->name);
  backlog.bytes -= strlen(s->arguments);
  backlog.changed = true;
  leave(&s->by_name);
  leave(&s->by_arrival);
  free(s->name);
  free(s->arguments);
  free(s);
  return value;
}

// It has each name that the code listens for, and only so many others.
static reprise_json unread_by_name(void) {
  buffer object = {0};
  for (const entry *e = first(&listening); e; e = after(&listening, e)) {
    const binding *b = first_named(&unread_counts, e->name);
    if (b) put_int(&object, b->name, b->count);
  }
  int others = 0;
  for (const entry *e = first(&unread_counts); e && others < MAX_REPORTED; e = after(&unread_counts, e)) {
    if (first_named(&listening, e->name)) continue;
    put_int(&object, e->name, ((const binding *)e->owner)->count);
    others++;
  }
  return end_object(&object);
}

static void report_backlog(void) {
  if (!backlog.changed) return;
  backlog.changed = false;
  reprise_json head = reprise_format("{\"signals\":%zu,\"bytes\":%zu,\"listening\":%s,\"unread\":%s}", unread.size,
                                     backlog.bytes, names_in(&listening), unread_by_name());
  // It only informs the host, so the run goes on without it.
  call(host_backlog, head, NULL);
}

// ---- Messages

// The host announces a message only on a stream where the last look found none.
static set empty_streams;

static void found_messages(const char *stream, bool some) {
  if (event.read_only) return;
  if (!some) {
    bind_name(&empty_streams, stream);
    return;
  }
  unbind_name(&empty_streams, stream);
  for (waiter *w; (w = first_named(&receivers, stream));) move(&w->place, &ready, "", w->place.id);
}

static reply look(host_function *function, const char *stream, int64_t limit) {
  buffer head = {0};
  put_text(&head, "stream", stream);
  put_int(&head, "limit", limit);
  reply r = call(function, end_object(&head), NULL);
  event.receives++;
  event.received_bytes += r.length;
  if (!r.error) found_messages(stream, begins(r.text, '[') ? begins(skip_space(r.text) + 1, '{') : !is_word(r.text, "0"));
  return r;
}

const reprise_error *reprise_try_receive(const char *stream, int64_t limit, reprise_json *messages) {
  return give(look(host_receive, stream, limit), messages);
}

const reprise_error *reprise_peek(const char *stream, int64_t limit, reprise_json *messages) {
  return give(look(host_peek, stream, limit), messages);
}

const reprise_error *reprise_pending(const char *stream, int64_t *count) {
  reply r = look(host_count, stream, 0);
  if (count) *count = r.error ? 0 : strtoll(r.text, NULL, 10);
  return r.error;
}

reprise_wait reprise_receive(const char *stream, reprise_callback *then, void *context) {
  need_workflow(__func__);
  waiter *w = new_wait(MESSAGE, stream, then, context);
  if (!w->settled) move(&w->place, &ready, "", w->place.id);
  return w->place.id;
}

static void resume_receivers(void) {
  for (const entry *e; (e = first(&postponed));) move(&((waiter *)e->owner)->place, &ready, "", e->id);
}

static reprise_json take_message(waiter *w) {
  if (first_named(&empty_streams, w->name)) {
    move(&w->place, &receivers, w->name, 0);
  } else if (event.receives >= RECEIVES_PER_EVENT || event.received_bytes >= RECEIVED_BYTES_PER_EVENT) {
    move(&w->place, &postponed, "", 0);
  } else {
    reply r = look(host_receive, w->name, 1);
    if (!r.error) return reprise_item(r.text, 0);
    settle(w, copy(r.text), true);
  }
  return NULL;
}

const reprise_error *reprise_send(const char *stream, const char *target, reprise_json payload,
                                  const reprise_send_options *options, reprise_json *message) {
  reprise_send_options o = options ? *options : (reprise_send_options){0};
  buffer head = {0};
  put_text(&head, "stream", stream);
  put_text(&head, "target", target);
  put_text(&head, "key", o.key);
  put_text(&head, "correlation_id", o.correlation_id);
  put_text(&head, "channel", o.channel);
  put_text(&head, "reference", o.reference);
  put(&head, "metadata", o.metadata);
  put_int(&head, "expires_at_us", o.expires_at_us);
  return give(call(host_send, end_object(&head), or_null(payload)), message);
}

const reprise_error *reprise_publish(const char *stream, reprise_json payload) {
  return call(host_publish, reprise_format("{\"stream\":%s}", reprise_quote(stream)), or_null(payload)).error;
}

// ---- Queries and updates

static binding *bind_handler(const char *function, set *s, const char *name, bool has_handler) {
  need_workflow(function);
  need_name(function, name);
  if (!has_handler) reprise_panic("%s was given no handler for \"%s\"", function, name);
  return bind_name(s, name);
}

void reprise_on_query(const char *name, reprise_reader *handler, void *context) {
  binding *b = bind_handler(__func__, &queries, name, handler != NULL);
  b->read = handler;
  b->context = context;
}

void reprise_on_update(const char *name, reprise_updater *handler, reprise_reader *validator, void *context) {
  binding *b = bind_handler(__func__, &updates, name, handler != NULL);
  b->update = handler;
  b->read = validator;
  b->context = context;
}

void reprise_answer(reprise_json result, const reprise_error *error) {
  if (!event.read_only) reprise_panic("reprise_answer works only in a query or a validator");
  if (!event.answered) respond(host_answer, 0, result, error);
  event.answered = true;
}

static const reprise_error *unknown(const char *kind, const char *name, set *known) {
  reprise_error *error = lend(sizeof *error);
  *error = (reprise_error){.type = "unknown_name", .non_retryable = true};
  error->message = reprise_format("there is no %s %s; there are %s", kind, reprise_quote(name), names_in(known));
  return error;
}

static void on_read(const char *kind, set *handlers, const char *name, reprise_json arguments) {
  binding *b = first_named(handlers, name);
  if (!b) refuse(unknown(kind, name, handlers));
  else if (b->read) b->read(b->context, first_argument(arguments));
}

static const char *update_key(int64_t update) { return reprise_format("%lld", (long long)update); }

static void on_update(int64_t update, const char *name, reprise_json arguments) {
  binding *b = first_named(&updates, name);
  bind_name(&run.open_updates, update_key(update));
  if (b) b->update(b->context, first_argument(arguments), update);
  // It was validated by other code, before a redrive or an upgrade.
  else reprise_finish_update(update, NULL, unknown("update", name, &updates));
}

void reprise_finish_update(int64_t update, reprise_json result, const reprise_error *error) {
  if (!may_end()) return;
  if (!first_named(&run.open_updates, update_key(update))) reprise_panic("update %s is not open", update_key(update));
  unbind_name(&run.open_updates, update_key(update));
  respond(host_finish_update, update, result, error);
}

static void on_stack(void) {
  static const char *const kinds[] = {"a timer", "the activity", "the child", "the sending of", "the signal", "a message on", "the URL"};
  buffer text = {0};
  int shown = 0;
  for (const entry *e = first(&waits); e && shown < MAX_WAITS_SHOWN; e = after(&waits, e), shown++) {
    const waiter *w = e->owner;
    append(&text, reprise_format("waiting for %s%s%s\n", kinds[w->kind], *w->name ? " " : "", w->name));
    if (w->origin.file) append(&text, reprise_format("\t%s:%d\n", w->origin.file, w->origin.line));
  }
  reprise_answer(reprise_quote(ended_with(&text, waits.size > MAX_WAITS_SHOWN ? "(more are left out)\n" : "")), NULL);
}

// ---- Continue-as-new

void reprise_continue_as_new(reprise_json input) {
  need_workflow(__func__);
  if (!may_end()) return;
  free(run.next_input);
  run.next_input = copy(or_null(input));
  run.continued_from = here;
  // The host blocks a chain of runs that never waits.
  if (event.starts_run) run.continue_at = host_now() + NEXT_EVENT_NS;
}

// No callback runs then, since it could take what belongs to the next run.
static bool is_continuing(void) { return run.next_input && run.open_updates.size == 0 && !run.ended; }

static void continue_now(void) {
  here = run.continued_from;
  if (run.continue_at && run.cancellation) {
    // Passed on, it would come just after the next run's start, and be missed again.
    reprise_fail(reprise_cancelled());
    return;
  }
  buffer signals = {0};
  for (const entry *e = first(&arrivals); e; e = after(&arrivals, e)) {
    const unread_signal *s = e->owner;
    put_item(&signals, reprise_format("{\"name\":%s,\"arguments\":%s}", reprise_quote(s->name), s->arguments));
  }
  end_with(host_continue_as_new, reprise_format("{\"signals\":%s}", end_list(&signals)), as_arguments(run.next_input));
}

// ---- The event loop

// A wait for a signal or a message may find none after all, and go on waiting.
static void give_turn(waiter *w) {
  resume(w);
  reprise_json value = w->settled ? w->outcome : w->kind == SIGNAL ? take_signal(w) : w->kind == MESSAGE ? take_message(w) : "null";
  if (!value) return;
  w->settled = true;
  reprise_error *error = w->failed ? decode_error(value) : NULL;
  if (error && w->kind != HTTP) error->step = w->step;
  if (w->then) w->then(w->context, error ? NULL : value, error);
  if (w->respond) w->respond(w->context, error ? NULL : response_of(w, w->body.bytes, w->body.length), error);
  free_wait(w);
}

// Timers fire only once nothing else is ready, as in the other SDKs.
static waiter *next_in_turn(void) {
  if (event.read_only ? event.answered : run.ended || is_continuing()) return NULL;
  const entry *e = first(&ready);
  if (e) return e->owner;
  e = event.read_only ? NULL : first(&timers);
  return e && e->rank <= host_now() ? e->owner : NULL;
}

static void on_begin(bool is_workflow, const char *name, reprise_json arguments) {
  // An instance serves many attempts in turn.
  while (waits.size > 0) free_wait(first(&waits)->owner);
  free(run.cancellation);
  run.cancellation = NULL;
  run.ended = false;
  stage = is_workflow ? IN_WORKFLOW : IN_ACTIVITY;
  set *known = is_workflow ? &workflows : &activities;
  binding *b = first_named(known, name);
  if (b) b->begin(first_argument(arguments));
  else refuse(unknown(is_workflow ? "workflow" : "activity", name, known));
}

static void dispatch(int32_t kind, int64_t step, const char *name, const char *body, size_t length) {
  switch (kind) {
  case ON_DESCRIBE:
    call(host_complete, NULL, reprise_format("{\"workflows\":%s,\"activities\":%s}", names_in(&workflows), names_in(&activities)));
    break;
  case ON_START: case ON_ATTEMPT: on_begin(kind == ON_START, name, body); break;
  case ON_STEP_DONE: case ON_STEP_FAILED: on_step(with_rank(&steps, step), body, length, kind == ON_STEP_FAILED); break;
  case ON_CHILD_STARTED: on_child_started(with_rank(&steps, step), body); break;
  case ON_SIGNAL: on_signal(name, body); break;
  case ON_CANCEL: on_cancel(body); break;
  case ON_MESSAGE: found_messages(name, true); break;
  case ON_UPDATE: on_update(step, name, body); break;
  case ON_QUERY: on_read("query", &queries, name, body); break;
  case ON_VALIDATE: on_read("update", &updates, name, body); break;
  case ON_STACK: on_stack(); break;
  default: break; // A wake-up only lets timers fire.
  }
}

static int64_t next_wake_up(void) {
  // The contexts of an attempt's open waits would leak. The host drops an instance that asks to be woken.
  if (run.ended) return stage == IN_ACTIVITY && waits.size > 0 ? INT64_MAX : 0;
  if (is_continuing()) return run.continue_at;
  if (postponed.size > 0) return host_now() + NEXT_EVENT_NS;
  const entry *timer = first(&timers);
  return timer ? timer->rank : 0;
}

__attribute__((export_name("reprise_event_v1")))
int64_t reprise_event_v1(int32_t kind, int64_t step, size_t name_length, size_t body_length) {
  char *bytes = lend(name_length + body_length);
  if (name_length + body_length > 0) host_read(bytes);
  here = (location){0};
  shielding = event.answered = false;
  event.receives = event.received_bytes = 0;
  event.starts_run = kind == ON_START;
  event.read_only = kind == ON_QUERY || kind == ON_VALIDATE || kind == ON_STACK;
  // In a copy, only the waits that the handler starts get a turn, to learn that they failed.
  if (event.read_only) ready = (set){0};
  else resume_receivers();
  // A constructor could do this once for all instances, but might run before those of C++.
  if (stage == FRESH) {
    stage = IN_SETUP;
    reprise_setup();
    stage = IDLE;
  }
  dispatch(kind, step, lend_copy(bytes, name_length), bytes + name_length, body_length);
  for (waiter *w; end_loans(), (w = next_in_turn());) give_turn(w);
  fflush(stdout);
  if (event.read_only) {
    reprise_answer(NULL, NULL);
  } else {
    if (is_continuing() && run.continue_at <= host_now()) continue_now();
    report_backlog();
  }
  end_loans();
  return next_wake_up();
}

#endif // REPRISE_IMPLEMENTATION
#endif // REPRISE_H
