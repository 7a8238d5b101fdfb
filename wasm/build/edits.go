package build

// An edit replaces text that occurs exactly once in a file of the standard library.
type edit struct {
	name     string
	only     string // the one version of Go that it applies to, or empty for all
	file     string
	old, new string
}

// edits make a workflow behave the same after a harmless rebuild, let the guest return to the
// host, and mend what would be wrong with no machine below. The functions that they call are in the folder overlay.
var edits = []edit{
	// Every map draws a seed, so one more map would reorder all later ones.
	{
		name: "constant map seeds",
		file: "runtime/rand.go",
		old:  "func rand() uint64 {\n",
		new:  "func rand() uint64 { return repriseGolden }\n\n//go:linkname repriseStockRand\nfunc repriseStockRand() uint64 {\n",
	},
	// The key of the hash function decides the order of larger maps.
	{
		name: "constant hash key",
		only: "go1.26",
		file: "runtime/alg.go",
		old:  "hashkey[i] = uintptr(bootstrapRand())",
		new:  constantHashKey,
	},
	{
		name: "constant hash key",
		only: "go1.27",
		file: "internal/runtime/maps/runtime_alg.go",
		old:  "hashkey[i] = uintptr(bootstrapRand())",
		new:  constantHashKey,
	},
	// Callers of maphash.MakeSeed rely on its seeds being different.
	{
		name: "distinct maphash seeds",
		only: "go1.26",
		file: "hash/maphash/maphash_runtime.go",
		old:  "runtime_rand runtime.rand\n",
		new:  "runtime_rand runtime.repriseStockRand\n",
	},
	{
		name: "distinct maphash seeds",
		only: "go1.27",
		file: "hash/maphash/maphash.go",
		old:  "runtime_rand runtime.rand\n",
		new:  "runtime_rand runtime.repriseStockRand\n",
	},

	// Runs start from one image of memory, so they would all draw the same numbers.
	{
		name: "a stream for math/rand",
		file: "math/rand/rand.go",
		old:  "runtime_rand runtime.rand\n",
		new:  "runtime_rand runtime.repriseUserRand\n",
	},
	{
		name: "a stream for math/rand/v2",
		file: "math/rand/v2/rand.go",
		old:  "runtime_rand runtime.rand\n",
		new:  "runtime_rand runtime.repriseUserRand\n",
	},
	// The stock stream is shared with the allocator and the collector.
	{
		name: "a stream for select",
		file: "runtime/select.go",
		old:  "cheaprandn(uint32(norder + 1))",
		new:  "repriseSelectRand(uint32(norder + 1))",
	},

	// The collector moves goroutines between the stock queues, which reorders
	// them. The program's goroutines get a queue of their own instead.
	{
		name: "bypass the local run queue",
		file: "runtime/proc.go",
		old:  "func runqput(pp *p, gp *g, next bool) {\n",
		new:  "func runqput(pp *p, gp *g, next bool) {\n\tif repriseEnqueue(gp) {\n\t\treturn\n\t}\n",
	},
	{
		name: "bypass the global run queue",
		file: "runtime/proc.go",
		old:  "func globrunqput(gp *g) {\n",
		new:  "func globrunqput(gp *g) {\n\tif repriseEnqueue(gp) {\n\t\treturn\n\t}\n",
	},
	// A goroutine that the runtime interrupts must keep its turn.
	{
		name: "remember whose turn it is",
		file: "runtime/proc.go",
		old:  "func dropg() {\n",
		new:  "func dropg() {\n\trepriseDescheduled(getg().m.curg)\n",
	},
	// The collector calls Gosched too, on the goroutine that it borrows.
	{
		name: "only the program gives up its turn",
		file: "runtime/proc.go",
		old:  "func Gosched() {\n",
		new:  "func Gosched() {\n\treprise.yielding = !repriseInRuntime(sys.GetCallerPC())\n",
	},
	// The stock scheduler fires timers at every switch, and the collector adds switches.
	{
		name: "no timers between goroutines",
		file: "runtime/proc.go",
		old:  "\tnow, pollUntil, _ := pp.timers.check(0, nil)\n",
		new:  "\tvar now, pollUntil int64\n\tif gp := repriseQuickNext(pp); gp != nil {\n\t\treturn gp, false, false\n\t}\n",
	},
	// The stock scheduler would sleep here, or report a deadlock.
	{
		name: "goroutines, then timers, then the host",
		file: "runtime/proc.go",
		old:  "\tgp, otherReady := beforeIdle(now, pollUntil)\n",
		new: "\tif gp, again := repriseNext(pp); gp != nil {\n\t\treturn gp, false, false\n\t} else if again {\n\t\tgoto top\n\t}\n" +
			"\tpollUntil = pp.timers.wakeTime()\n\tgp, otherReady := beforeIdle(now, pollUntil)\n",
	},
	// Timers with equal deadlines would fire in an order that other timers
	// change. The tie-break is set whenever a timer is set, not when it enters
	// the heap, because a timer that is reset may be in the heap already.
	{
		name: "equal deadlines in the order of setting",
		file: "runtime/time.go",
		old:  "\tt.trace(\"modify\")\n",
		new:  "\tt.trace(\"modify\")\n\treprise.timersSet++\n\tt.rand = reprise.timersSet\n",
	},
	// WebAssembly cannot give memory back, and the scavenger's timer would wake the run.
	{
		name: "no scavenger",
		file: "runtime/mgcscavenge.go",
		old:  "func (s *scavengerState) wake() {\n",
		new:  "func (s *scavengerState) wake() {\n\tif GOARCH == \"wasm\" {\n\t\treturn\n\t}\n",
	},
	// A library's main function is never called, so the SDK has no other way
	// to act after the user's init functions and before the image is taken.
	{
		name: "a hook after init",
		file: "runtime/proc.go",
		old:  "\t\t\tpause(sys.GetCallerSP() - 16)",
		new:  "\t\t\trepriseInitDone()\n\t\t\tpause(sys.GetCallerSP() - 16)",
	},

	// A context keeps its children in a map by address, so any allocation would
	// change the order in which they are cancelled.
	{
		name: "a number for each child context",
		file: "context/context.go",
		old:  "children map[canceler]struct{}",
		new:  "children map[canceler]uint64",
	},
	{
		name: "a map of numbered child contexts",
		file: "context/context.go",
		old:  "make(map[canceler]struct{})",
		new:  "make(map[canceler]uint64)",
	},
	{
		name: "number child contexts as they are made",
		file: "context/context.go",
		old:  "p.children[child] = struct{}{}",
		new:  "p.children[child] = repriseNumber()",
	},
	{
		name: "cancel child contexts in order",
		file: "context/context.go",
		old:  "for child := range c.children {",
		new:  "for _, child := range repriseInOrder(c.children) {",
	},

	// A module has no files, so it carries the time zones. With no init function
	// to keep them, the linker drops them from one that never calls LoadLocation.
	{
		name: "no zones by init",
		file: "time/tzdata/tzdata.go",
		old:  "func init() {\n\tregisterLoadFromEmbeddedTZData(loadFromEmbeddedTZData)\n",
		new:  "func RepriseLoad(name string) (string, error) {\n\treturn loadFromEmbeddedTZData(name)\n",
	},
	{
		name: "zones from the module",
		file: "time/zoneinfo_read.go",
		old:  "var loadFromEmbeddedTZData func(zipname string) (string, error)\n",
		new:  "var loadFromEmbeddedTZData = repriseZoneData\n",
	},

	// The stock package feigns a network in memory, where listening and dialling succeed and reach no one.
	{
		name: "no feigned network",
		file: "net/net_fake.go",
		old:  "\tif raddr != nil && ctrlCtxFn != nil {\n",
		new:  "\treturn nil, " + noSockets + "\n\tif raddr != nil && ctrlCtxFn != nil {\n",
	},
	// The error would otherwise blame a name server on localhost.
	{
		name: "no name servers",
		file: "net/dnsclient_unix.go",
		old:  "\tserverOffset := ",
		new:  "\treturn dnsmessage.Parser{}, \"\", newDNSError(" + noSockets + ", name, \"\")\n\tserverOffset := ",
	},
	// Libraries make transports of their own, so replacing http.DefaultTransport would not do.
	{
		name: "requests through the host",
		file: "net/http/roundtrip.go",
		old:  "return t.roundTrip(req)",
		new:  "return t.repriseRoundTrip(req)",
	},
	// The host calls every path a bad descriptor, and must go on doing so for the modules that are built already.
	// But libraries go on without an optional file only if it does not exist.
	{
		name: "no file exists",
		file: "syscall/tables_wasip1.go",
		old:  "\tcase ENOENT:\n",
		new:  "\tcase ENOENT, EBADF:\n",
	},
	// os.IsNotExist knows no error that wraps ENOENT, so the advice has to be in its own text.
	{
		name: "why no file exists",
		file: "syscall/tables_wasip1.go",
		old:  `"No such file or directory"`,
		new:  `"no such file or directory (the sandbox has no files, so this needs a native activity)"`,
	},
}

// constantHashKey is an expression and not a call, since it serves two packages.
const constantHashKey = "hashkey[i] = uintptr(uint64(2*i+1) * 0xbf58476d1ce4e5b9)"

const noSockets = `errors.New("the sandbox has no sockets, so this needs a native activity")`
