# Reads the output of go test -v, and prints it without the tests that passed quickly.
# It fails if a test did, or if one was skipped and NO_SKIPS is set. Only a skip
# for want of the shared folder is let through: it is not in the repository.
/^=== (RUN|CONT|NAME|PAUSE) / { test = $3; next }
/^--- PASS: / && substr($4, 2) + 0 >= 20 { print "slow:", $3, $4 }
/^ *--- PASS: / { passed++; delete said[$3]; test = ""; next }
/^ *--- (SKIP|FAIL): / {
	# What -short leaves out is counted by its reason, and not listed.
	if ($2 == "SKIP:" && match(said[$3], /left to make test-all: [^\n]*/)) left[substr(said[$3], RSTART, RLENGTH)]++
	else printf "%s\n%s", $0, said[$3]
	if ($2 == "SKIP:") skipped++; else failed++
	if ($2 == "SKIP:" && said[$3] !~ /not in the repository, and [^ ]*\/shared\/[^ ]* is absent/) avoidable++
	delete said[$3]; test = ""
	next
}
/^PASS$/ || /no test files\]$/ { next }
/^(ok|FAIL|panic:)/ {
	# A test that never ended has said why in what it printed.
	for (name in said) { printf "%s", said[name]; delete said[name] }
	if ($1 != "ok") broken = 1
	test = ""
}
test != "" { said[test] = said[test] $0 "\n"; next }
{ print; fflush() }
END {
	printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
	for (reason in left) printf "%s (%d)\n", reason, left[reason]
	exit (broken || failed || (avoidable && ENVIRON["NO_SKIPS"] != ""))
}
