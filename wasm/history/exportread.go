package history

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/reprise-engine/reprise/wasm/textfile"
)

// ReadExports yields the runs of a file, which holds one bundle or a list of
// them, and checks each against its checksum. The file may have been reformatted,
// or saved as UTF-16 with a byte-order mark. An error is the last thing that it yields.
func ReadExports(r io.Reader) iter.Seq2[*Export, error] {
	return func(yield func(*Export, error) bool) {
		file := exportFile{text: bufio.NewReader(textfile.NewReader(r)), modules: map[string][]byte{}}
		if err := file.read(func(x *Export) bool { return yield(x, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

type exportFile struct {
	text *bufio.Reader
	// modules holds those of earlier runs, since a file has each only once.
	modules map[string][]byte
}

func (f *exportFile) read(more func(*Export) bool) error {
	isList, err := f.beginsList()
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(f.text)
	if isList {
		_, _ = decoder.Token() // It is the bracket.
	}
	count := 0
	for ; (isList && decoder.More()) || (!isList && count == 0); count++ {
		var b bundle
		if err := decoder.Decode(&b); err != nil {
			return explain(err)
		}
		x, err := b.export()
		if err != nil && isList {
			err = fmt.Errorf("run %d of the file: %w", count+1, err)
		}
		if err != nil {
			return err
		}
		if x.packedModule == nil {
			x.packedModule = f.modules[x.Module]
		}
		if f.modules[x.Module] = x.packedModule; !more(x) {
			return nil
		}
	}
	if isList {
		if _, err := decoder.Token(); err != nil {
			return explain(err)
		}
	}
	if count == 0 {
		return fmt.Errorf("%w: it is an empty list", ErrNotExport)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: there is more after its end", ErrDamaged)
	}
	return nil
}

func (f *exportFile) beginsList() (bool, error) {
	for {
		switch first, err := f.text.ReadByte(); {
		case errors.Is(err, io.EOF):
			return false, fmt.Errorf("%w: the file is empty", ErrCutShort)
		case err != nil:
			return false, explain(err)
		case first == '[' || first == '{':
			return first == '[', f.text.UnreadByte()
		case first != ' ' && first != '\t' && first != '\r' && first != '\n':
			return false, fmt.Errorf("%w, or its beginning is damaged: make one with reprise export", ErrNotExport)
		}
	}
}

func explain(err error) error {
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: the file ends before its JSON does; copy or export it again", ErrCutShort)
	case errors.Is(err, textfile.ErrZeroByte):
		return fmt.Errorf("%w, or is damaged: %w", ErrNotExport, err)
	case isSyntax:
		return fmt.Errorf("%w: it is not JSON: %w", ErrDamaged, err)
	case mistyped:
		return fmt.Errorf("%w: it is a list of something else", ErrNotExport)
	}
	return err
}

// bundle is one run's members, by name.
type bundle map[string]json.RawMessage

// member decodes one, and leaves the zero value if it is missing or of another type.
func member[T any](b bundle, name string) (value T) {
	_ = json.Unmarshal(b[name], &value)
	return value
}

func (b bundle) export() (*Export, error) {
	if err := b.checkVersion(); err != nil {
		return nil, err
	}
	events := member[[]json.RawMessage](b, eventsMember)
	if err := b.checkIntegrity(events); err != nil {
		return nil, err
	}
	var extension runExtension
	if err := json.Unmarshal(b["reprise"], &extension); err != nil {
		return nil, fmt.Errorf("%w: its member \"reprise\": %w", ErrDamaged, err)
	}
	run := member[bundle](b, "workflow")
	x := &Export{
		WorkflowID: member[string](run, "instance_id"), RunID: member[string](run, "run_id"), WorkflowType: member[string](run, "workflow_type"),
		Module: extension.Module, packedModule: extension.Packed, Events: make([]Event, len(events)),
	}
	for _, message := range extension.Inbox {
		x.Inbox = append(x.Inbox, json.RawMessage(message))
	}
	if len(events) == 0 {
		return nil, fmt.Errorf("%w: it has no events", ErrDamaged)
	}
	for i, text := range events {
		x.Events[i] = Event{RunID: x.RunID, Seq: int64(i) + 1}
		if err := x.Events[i].readExported(text); err != nil {
			return nil, fmt.Errorf("%w: event %d: %w", ErrDamaged, i+1, err)
		}
	}
	return x, nil
}

// checkVersion comes before the checksum, which a newer format may compute otherwise.
func (b bundle) checkVersion() error {
	format, version := member[float64](member[bundle](b, "reprise"), "format"), member[float64](b, "schema_version")
	switch {
	case member[string](b, "schema") != exportSchema && b["reprise"] == nil:
		return fmt.Errorf("%w: it lacks the schema %q; make one with reprise export", ErrNotExport, exportSchema)
	case b["reprise"] == nil:
		return fmt.Errorf("%w of reprise's: it is damaged, or comes from a Durable Workflow server, whose SDKs replay it", ErrNotExport)
	case format > ExportFormat:
		return fmt.Errorf("%w: it is version %v, and this reprise reads up to version %d; use a newer reprise", ErrNewerFormat, format, ExportFormat)
	case version > exportSchemaVersion:
		return fmt.Errorf("%w: its schema_version is %v, and this reprise reads %d; use a newer reprise", ErrNewerFormat, version, exportSchemaVersion)
	}
	return nil
}

func (b bundle) checkIntegrity(events []json.RawMessage) error {
	members := map[string][]byte{}
	for name, text := range b {
		if name != eventsMember && name != integrityMember {
			members[name], _ = canonical(text) // The decoder has checked it.
		}
	}
	sum := newChecksum(members)
	for _, event := range events {
		text, _ := canonical(event)
		sum.addEvent(text)
	}
	if sum.finish() != member[string](member[bundle](b, integrityMember), "checksum") {
		return fmt.Errorf("%w: its content does not match its checksum, so it has changed since it was exported", ErrDamaged)
	}
	return nil
}

func (e *Event) readExported(text []byte) error {
	var entry struct {
		Sequence float64        `json:"sequence"`
		Stored   eventExtension `json:"reprise"`
	}
	if err := json.Unmarshal(text, &entry); err != nil {
		return err
	}
	if entry.Sequence != float64(e.Seq) {
		return fmt.Errorf("it has the sequence %v", entry.Sequence)
	}
	if codec := entry.Stored.Codec; codec < 0 || codec > math.MaxUint8 || codec != math.Trunc(codec) {
		return fmt.Errorf("it has the codec %v", codec)
	}
	if e.RunID = cmp.Or(entry.Stored.RunID, e.RunID); entry.Stored.Codec != 0 {
		e.Payload = Payload{Codec: Codec(entry.Stored.Codec), Data: entry.Stored.Value}
	}
	return e.decodeFields(entry.Stored.Fields)
}
