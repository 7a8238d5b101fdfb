package sandbox

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/reprise-engine/reprise/wasm/abi"
	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

func answering(reply string, err error) *recorder {
	return &recorder{answer: func(abi.Func, []byte, []byte) ([]byte, error) { return []byte(reply), err }}
}

func TestEveryFunctionReachesTheHandler(t *testing.T) {
	for _, fn := range abi.Funcs {
		g := newTiny(string(fn), "read")
		in := instance(t, g.load(t, Config{}, g.call("read", 0), g.call(string(fn), 0, w.Local(2), w.Local(2), w.Local(3)), w.ExtendS, g.call("read", 100), w.Return))
		n, err := in.Handle(t.Context(), signal("head", 0, "body"), &recorder{answer: func(fn abi.Func, head, body []byte) ([]byte, error) {
			return fmt.Appendf(nil, "%s:%s:%s", fn, head, body), nil
		}})
		must(t, err)
		equal(t, "the reply", string(in.guest.memory.Bytes()[100:100+n]), string(fn)+":head:body")
	}
}

func TestHandlerErrors(t *testing.T) {
	g := newTiny("info", "read")
	m := g.load(t, Config{}, g.call("info", 0, 0, 0, 0), w.ExtendS, g.call("read", 0), w.Return)
	in := instance(t, m)
	n, err := in.Handle(t.Context(), signal("", 0, ""), answering("", fmt.Errorf("wrapped: %w", &abi.Error{Type: "closed", Message: "no"})))
	must(t, err)
	equal(t, "what the guest reads", string(in.guest.memory.Bytes()[:-n]), `{"type":"closed","message":"no"}`)

	outage := errors.New("outage")
	_, err = in.Handle(t.Context(), signal("", 0, ""), answering("", outage))
	equal(t, "the error", err, outage)

	var own error = &Fault{Kind: FaultTrap}
	_, err = instance(t, m).Handle(t.Context(), signal("", 0, ""), answering("", own))
	equal(t, "the handler's own fault", err, own)

	_, err = instance(t, m).Handle(t.Context(), signal("", 0, ""), &recorder{answer: func(abi.Func, []byte, []byte) ([]byte, error) { panic(outage) }})
	if _, blamed := errors.AsType[*Fault](err); blamed || !errors.Is(err, outage) {
		t.Errorf("a panic of the handler gave %#v", err)
	}
}

func TestNowAndRandom(t *testing.T) {
	g := newTiny("now", "random")
	m := g.load(t, Config{}, g.call("random", 0, 2), w.Const32(0), w.Load64(), g.call("now"), w.I64Add, w.Return)
	equal(t, "the sum", ask(t, instance(t, m), 0), testNow+0x0707)
}

func TestBadPointersTrap(t *testing.T) {
	for _, c := range []struct {
		fn   string
		args []any
	}{
		{"read", []any{pageBytes - 1}},
		{"random", []any{-1, 2}},
		{"info", []any{1, -1, 0, 0}},
		{"info", []any{0, 0, pageBytes, 1}},
	} {
		g := newTiny(c.fn)
		m := g.load(t, Config{}, g.call(c.fn, c.args...), w.Const64(0), w.Return)
		contains(t, wantFault(t, instance(t, m), signal("a", 0, "b"), FaultTrap).Reason, c.fn, "outside its memory")
	}
}

func TestAllOfWASILinks(t *testing.T) {
	r := wazero.NewRuntime(t.Context())
	defer func() { must(t, r.Close(t.Context())) }()
	reference, err := wasi_snapshot_preview1.NewBuilder(r).Compile(t.Context())
	must(t, err)
	g := newTiny()
	for name, fn := range reference.ExportedFunctions() {
		g.Import(wasiModule, name, w.Type(fn.ParamTypes(), fn.ResultTypes()))
	}
	g.load(t, Config{})
	equal(t, "the number of functions", len(imports[wasiModule]), len(reference.ExportedFunctions()))
}

func TestWASIErrnos(t *testing.T) {
	for _, c := range []struct {
		fn   string
		args []any
		want errno
	}{
		{"fd_prestat_get", []any{3, 0}, errnoBadFile},
		{"fd_close", []any{3}, errnoBadFile},
		{"fd_sync", []any{1}, errnoNotSupported},
		{"fd_read", []any{0, 0, 0, 0}, errnoSuccess},
		{"fd_write", []any{3, 0, 0, 0}, errnoBadFile},
		{"fd_write", []any{1, -8, 1, 0}, errnoFault},
		{"fd_write", []any{1, 60_000, 1, 0}, errnoFault},
		{"fd_write", []any{1, 0, -1, 0}, errnoInvalid},
		{"fd_fdstat_get", []any{1, -1}, errnoFault},
		{"args_sizes_get", []any{0, -1}, errnoFault},
		{"random_get", []any{1, -1}, errnoFault},
		{"clock_time_get", []any{0, w.Const64(0), pageBytes - 7}, errnoFault},
		{"clock_res_get", []any{9, 0}, errnoInvalid},
		{"poll_oneoff", []any{0, 100, 1, 200}, errnoSuccess},
		{"poll_oneoff", []any{0, -1, 1, 200}, errnoFault},
	} {
		g := newTiny(c.fn)
		m := g.load(t, Config{}, g.call(c.fn, c.args...), w.Extend, w.Return)
		equal(t, fmt.Sprint(c.fn, c.args), errno(ask(t, instance(t, m), 0)), c.want)
	}
}

func TestGuestCannotTellWhatBecameOfItsOutput(t *testing.T) {
	for _, h := range []*recorder{answering("", nil), answering("a reply", nil), answering("", &abi.Error{Message: "no"})} {
		g := newTiny("fd_write", "read")
		g.Text(0, "\x10\x00\x00\x00\x02\x00\x00\x00\x13\x00\x00\x00\x03\x00\x00\x00he-llo")
		in := instance(t, g.load(t, Config{}, g.call("fd_write", 2, 0, 2, 22), w.Extend, g.call("read", 26), w.Return))
		got, err := in.Handle(t.Context(), signal("ev", 0, "ent"), h)
		must(t, err)
		equal(t, "errno", errno(got), errnoSuccess)
		equal(t, "the log", h.log, "hello")
		equal(t, "memory", string(in.guest.memory.Bytes()[16:31]), "he-llo\x05\x00\x00\x00event")
	}
}
