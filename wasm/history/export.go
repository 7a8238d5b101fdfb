package history

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// An export is Durable Workflow's history bundle, with members named "reprise"
// that hold all that a replay needs. docs/replay.md describes it.
const (
	exportSchema        = "durable-workflow.v2.history-export"
	exportSchemaVersion = 1
	// ExportFormat is the newest version of reprise's members, which this package writes.
	ExportFormat = 1

	// maxExportedModule is beyond any host's limit, and stops a file from filling the reader's memory.
	maxExportedModule = 1 << 30
)

// The faults of a file of exports. Errors from ReadExports wrap one of them.
var (
	ErrNotExport   = errors.New("it is not an export")
	ErrCutShort    = errors.New("the export is cut short")
	ErrDamaged     = errors.New("the export is damaged")
	ErrNewerFormat = errors.New("the export is of a newer format")
)

// Export is one run, with all that is needed to replay it.
type Export struct {
	WorkflowID, RunID, WorkflowType string
	// Module is the hash of the run's code, and is empty for a run on a worker.
	Module string
	Events []Event
	// Inbox holds the messages that were pending, each in the JSON that a guest is given.
	Inbox []json.RawMessage

	packedModule []byte
}

// Wasm returns the run's module, or nil if it was left out.
func (x *Export) Wasm() ([]byte, error) {
	if x.packedModule == nil {
		return nil, nil
	}
	var wasm []byte
	unpacked, err := gzip.NewReader(bytes.NewReader(x.packedModule))
	if err == nil {
		wasm, err = io.ReadAll(io.LimitReader(unpacked, maxExportedModule))
	}
	if sum := sha256.Sum256(wasm); err != nil || hex.EncodeToString(sum[:]) != x.Module {
		return nil, fmt.Errorf("%w: its module does not have the hash %s", ErrDamaged, x.Module)
	}
	return wasm, nil
}

// runExtension is the bundle's own "reprise" member.
type runExtension struct {
	// Format is a float, since a reformatter may write 1 as 1.0.
	Format float64 `json:"format"`
	Module string  `json:"module,omitempty"`
	Inbox  []exact `json:"inbox,omitempty"`
	Packed []byte  `json:"module_gzip,omitempty"`
}

// eventExtension is the event as it is stored.
type eventExtension struct {
	// RunID is set on an event that a redriven run shares with an earlier one.
	RunID  string `json:"run_id,omitempty"`
	Fields exact  `json:"event"`
	// Codec is a float for the same reason as Format.
	Codec float64 `json:"codec,omitempty"`
	Value exact   `json:"value,omitempty"`
}

// exact is bytes as a JSON string, which no reformatting changes. Those that are not UTF-8 go in base64.
type exact []byte

type encodedBytes struct {
	Base64 []byte `json:"base64"`
}

func (x exact) MarshalJSON() ([]byte, error) {
	if utf8.Valid(x) {
		return json.Marshal(string(x))
	}
	return json.Marshal(encodedBytes{x})
}

func (x *exact) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		var text string
		err := json.Unmarshal(data, &text)
		*x = exact(text)
		return err
	}
	var encoded encodedBytes
	err := json.Unmarshal(data, &encoded)
	*x = encoded.Base64
	return err
}
