#include "edges.h"

static void check_numbers(void) {
  int64_t n = 0;
  CHECK(reprise_int("-9223372036854775808", &n) && n == INT64_MIN);
  CHECK(reprise_int(" 9223372036854775807 ", &n) && n == INT64_MAX);
  const char *misfits[] = {"9223372036854775808", "1.5", "1e3", "\"1\"", "", "null", NULL};
  for (size_t i = 0; i < sizeof misfits / sizeof *misfits; i++) CHECK(!reprise_int(misfits[i], &n) && n == INT64_MAX);
  double d = 0;
  CHECK(reprise_double("-2.5e-1", &d) && d == -0.25 && !reprise_double("1e999", &d) && !reprise_double("null", &d));
  bool b = true;
  CHECK(reprise_bool("false", &b) && !b && !reprise_bool("1", &b));
  CHECK(reprise_is_null(NULL) && reprise_is_null("null") && !reprise_is_null("\"null\""));
}

static void check_strings(void) {
  static const char want[] = "é日😀\0\n\"\\/x";
  size_t length = 0;
  const char *text = reprise_text("\"\\u00e9\\u65E5\\ud83d\\ude00\\u0000\\n\\\"\\\\\\/x\"", &length);
  CHECK(length == sizeof want - 1 && memcmp(text, want, sizeof want) == 0);
  CHECK(same(reprise_quote_n("é\0\x1f\"\\\xff", 7), "\"é\\u0000\\u001f\\\"\\\\\xff\""));
  const char *broken[] = {"\"open", "\"\\", "\"\\u12\"", "\"\\q\"", "7", "\"\\ud83dx\"", "\"x\\ude00\""};
  for (size_t i = 0; i < sizeof broken / sizeof *broken; i++) CHECK(!reprise_text(broken[i], &length));
  CHECK(!reprise_text("\"admin\\u0000x\"", NULL));
}

static void check_members(void) {
  reprise_json object = " { \"a\" : [ 1 , \"],\\\"\" , {\"b\":2} ] , \"\\u0062\":3, \"c\\u0000\":4, \"d\":5, \"d\":{} } ";
  reprise_json list = reprise_field(object, "a");
  CHECK(same(reprise_item(list, 1), "\"],\\\"\"") && same(reprise_field(reprise_item(list, 2), "b"), "2") && !reprise_item(list, 3));
  CHECK(same(reprise_field(object, "b"), "3") && !reprise_field(object, "c") && same(reprise_field(object, "d"), "{}"));
  CHECK(!reprise_field(list, "a") && !reprise_item(object, 0) && !reprise_item("[ ]", 0) && !reprise_field("{\"a\":", "a"));
  CHECK(!reprise_field("{\"a\\ud83d\":1}", "a"));
  const char *names = "", *name;
  while (reprise_next(&object, &name)) names = reprise_format("%s%s", names, name ? name : "?");
  CHECK(same(names, "ab?dd"));
}

void check_json(reprise_json) {
  check_numbers();
  check_strings();
  check_members();
  reprise_complete("true");
}
