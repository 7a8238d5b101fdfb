package history

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// ExportWriter writes one run's bundle, an event at a time. It is for the host, and its API is not promised.
type ExportWriter struct {
	out     *bufio.Writer
	runID   string
	members map[string][]byte
	sum     *checksum
}

// NewExportWriter begins the bundle of x, whose Events it ignores. module is compressed
// with gzip, or nil. shown holds the members that Durable Workflow defines.
func NewExportWriter(w io.Writer, x *Export, module []byte, shown map[string]any) (*ExportWriter, error) {
	extension := runExtension{Format: ExportFormat, Module: x.Module, Packed: module}
	for _, message := range x.Inbox {
		extension.Inbox = append(extension.Inbox, exact(message))
	}
	shown = maps.Clone(shown)
	shown["schema"], shown["schema_version"], shown["reprise"] = exportSchema, exportSchemaVersion, extension
	xw := &ExportWriter{out: bufio.NewWriter(w), runID: x.RunID, members: map[string][]byte{}}
	for name, value := range shown {
		var err error
		if xw.members[name], err = marshalCanonical(value); err != nil {
			return nil, fmt.Errorf("encode the export's %s: %w", name, err)
		}
	}
	xw.sum = newChecksum(xw.members)

	// What a reader looks for first comes first, and the module last.
	xw.printf("{\n")
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(xw.members))) {
		if name != "reprise" {
			xw.printf("%q: %s,\n", name, xw.members[name])
		}
	}
	xw.printf("%q: [", eventsMember)
	return xw, nil
}

func marshalCanonical(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return canonical(text)
}

// printf leaves an error in the buffer, which repeats it to each later write.
func (xw *ExportWriter) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(xw.out, format, args...)
}

// Add writes the next event. It adds its own members to shown, which holds the rest.
func (xw *ExportWriter) Add(e *Event, shown map[string]any) error {
	fields, err := json.Marshal(e)
	extension := eventExtension{Fields: fields, Codec: float64(e.Payload.Codec), Value: e.Payload.Data}
	if e.RunID != xw.runID {
		extension.RunID = e.RunID
	}
	shown["sequence"], shown["type"], shown["reprise"] = e.Seq, e.Type, extension
	line, lineErr := marshalCanonical(shown)
	if err = errors.Join(err, lineErr); err != nil {
		return fmt.Errorf("encode event %d: %w", e.Seq, err)
	}
	xw.printf("%s\n", appendComma(nil, xw.sum.events))
	xw.sum.addEvent(line)
	_, err = xw.out.Write(line)
	return err
}

// Close ends the bundle with its checksum.
func (xw *ExportWriter) Close() error {
	xw.printf("\n],\n%q: %s,\n", "reprise", xw.members["reprise"])
	xw.printf(`%q: {"canonicalization":%q,"checksum":%q,"checksum_algorithm":"sha256"}`+"\n}\n", integrityMember, canonicalization, xw.sum.finish())
	return xw.out.Flush()
}
