// Workflows for what the conformance suite does not reach. Each checks itself, and a failed check blocks its run.
#ifndef EDGES_H
#define EDGES_H

#include <reprise.h>

#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : reprise_panic("%s is false", #condition))

static inline bool same(const char *a, const char *b) { return a && strcmp(a, b) == 0; }

void check_json(reprise_json);

#endif
