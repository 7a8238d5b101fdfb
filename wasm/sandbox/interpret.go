package sandbox

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

var (
	// errCompiled stops an interpreted call that is better begun again on compiled code.
	errCompiled = errors.New("sandbox: the module has been compiled")
	// errDiverged takes a guest that looks at the bits of a NaN, on which the engines may differ.
	errDiverged = errors.New("sandbox: the guest's compiled code made other calls than the interpreter had")
)

// interpret is run for a guest that is in the interpreter, which is some 30 times slower and has a
// short stack. If the call outlasts the module's compiling, or that stack, it is made again from the same
// state on compiled code. What the handler has answered already comes from a tape, so it sees one call.
func (g *guest) interpret(ctx context.Context, export string, args []uint64, e abi.Event, h Handler) error {
	engines := g.program.engines
	if engines.compiled.Load() == nil {
		before := g.image.New()
		defer func() { before.Free() }()
		linear.Copy(before, g.memory)
		given, recorded := slices.Clone(args), &tape{handler: h}
		err := g.runOnce(ctx, export, args, e, recorded)
		fault, _ := errors.AsType[*Fault](err)
		if !errors.Is(err, errCompiled) && (fault == nil || fault.Kind != FaultStack) {
			return err
		}
		g.memory, before, g.cost = before, g.memory, 0
		copy(args, given)
		recorded.rewind()
		h = recorded
	}
	compiled, err := engines.awaitCompiled(ctx)
	if err != nil {
		return err
	}
	g.code = compiled
	return g.runOnce(ctx, export, args, e, h)
}

// tape is a Handler that records another's answers. Once rewound it gives them again, and then goes on with that other.
type tape struct {
	handler   Handler
	answers   []answer
	replaying bool
}

// answer is to a call whose function and arguments have the checksum question. That is zero for Now and Random.
type answer struct {
	question uint32
	bytes    []byte
	now      int64
	err      error
}

func (t *tape) rewind() { t.replaying = true }

// next returns the recorded answer, or else asks for one.
func (t *tape) next(ask func() answer) answer {
	if t.replaying && len(t.answers) > 0 {
		a := t.answers[0]
		t.answers = t.answers[1:]
		return a
	}
	a := ask()
	if !t.replaying {
		a.bytes = bytes.Clone(a.bytes)
		t.answers = append(t.answers, a)
	}
	return a
}

func (t *tape) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	question := crc32.ChecksumIEEE(slices.Concat([]byte(fn), head, body))
	a := t.next(func() answer {
		reply, err := t.handler.Call(fn, head, body)
		return answer{question: question, bytes: reply, err: err}
	})
	if a.question != question {
		return nil, errDiverged
	}
	return a.bytes, a.err
}

func (t *tape) Now() int64 {
	return t.next(func() answer { return answer{now: t.handler.Now()} }).now
}

func (t *tape) Random(p []byte) {
	copy(p, t.next(func() answer {
		t.handler.Random(p)
		return answer{bytes: p}
	}).bytes)
}
