package sandbox

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
)

const maxManifestBytes = 1 << 20

// loadHandler serves a guest that is being loaded. Its clock and its random
// bytes are fixed, so that every host arrives at the same image.
type loadHandler struct {
	random     *rand.ChaCha8
	describing bool
	manifest   *abi.Manifest
}

// Now is before any event, so that the clock never goes back. It is not zero,
// which the Go runtime takes for a broken clock.
func (*loadHandler) Now() int64 { return 1 }

func (h *loadHandler) Random(p []byte) {
	if h.random == nil {
		h.random = rand.NewChaCha8([32]byte{})
	}
	_, _ = h.random.Read(p) // never fails
}

func (h *loadHandler) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	switch {
	case fn == abi.FuncLog:
		return nil, nil
	case h.manifest != nil:
		return nil, &abi.Error{Type: abi.ErrorClosed, Message: "the module has described itself already"}
	case fn == abi.FuncFail, fn == abi.FuncRefuse:
		var e abi.Error
		if json.Unmarshal(head, &e) != nil || e.Message == "" {
			return nil, refuse("the module called %s while it was loaded, and gave no message; it must answer event 0 with complete (see docs/abi.md)", fn)
		}
		return nil, refuse("%s", e.Message)
	case fn == abi.FuncComplete && h.describing:
		return nil, h.readManifest(body)
	}
	return nil, &abi.Error{Type: abi.ErrorWrongContext, Message: string(fn) + " cannot be called while the module is being loaded"}
}

func (h *loadHandler) readManifest(body []byte) error {
	if len(body) > maxManifestBytes {
		return refuse("the module's manifest is %s, and the limit is %s; split the module", size(int64(len(body))), size(maxManifestBytes))
	}
	h.manifest = &abi.Manifest{}
	if err := json.Unmarshal(body, h.manifest); err != nil {
		return refuse(`the module's manifest is not valid (%v); it must be {"workflows":[…],"activities":[…]}`, err)
	}
	if err := checkNames("workflow", h.manifest.Workflows); err != nil {
		return err
	}
	return checkNames("activity", slices.Concat(h.manifest.Activities, h.manifest.NativeActivities))
}

func checkNames(kind string, names []string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if strings.TrimSpace(name) == "" {
			return refuse("the module has a blank %s name; give each one a name", kind)
		}
		if seen[name] {
			return refuse("the module has the %s %.200q twice; give each one a name of its own", kind, name)
		}
		seen[name] = true
	}
	return nil
}

// describe asks an ordinary instance, so that answering leaves no trace in the image.
func (p *program) describe(ctx context.Context) error {
	in, err := p.newInstance(ctx)
	if err != nil {
		return err
	}
	defer in.Close()
	h := &loadHandler{describing: true}
	if _, err := in.Handle(ctx, abi.Event{Kind: abi.KindDescribe}, h); err != nil {
		return failedToLoad("while it described itself", err)
	}
	if h.manifest == nil {
		return refuse("the module did not describe itself; it must answer event 0 by calling complete with its manifest (see docs/abi.md)")
	}
	p.manifest = *h.manifest
	return nil
}
