package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
)

// note prints a line of progress.
func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, terminal.Line(fmt.Sprintf(format, args...)))
}

func noteIfDone(err error, format string, args ...any) error {
	if err == nil {
		note(format, args...)
	}
	return err
}

func printIfDone(v any, err error) error {
	if err != nil {
		return err
	}
	return printJSON(v)
}

// marshal returns v on one line. Raw payloads in it lose only their white space.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

func printJSON(v any) error {
	data, err := marshal(v)
	if err == nil {
		_, err = fmt.Fprintf(terminal.JSON(os.Stdout), "%s\n", data)
	}
	return err
}

// printArray prints items as they arrive, one to a line. After an error the
// array is left open, so that no reader takes it for complete.
func printArray[T any](items iter.Seq2[T, error]) error {
	out, before, end := terminal.JSON(os.Stdout), "[\n", "[]\n"
	for item, err := range items {
		if err != nil {
			return err
		}
		data, err := marshal(item)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s%s", before, data); err != nil {
			return err
		}
		before, end = ",\n", "\n]\n"
	}
	_, err := fmt.Fprint(out, end)
	return err
}

// table prints aligned columns for people to read.
type table struct {
	*tabwriter.Writer
	rows int
}

// A table buffers its rows to align them, but no more than this many.
const tableRows = 1000

func newTable() *table { return &table{Writer: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)} }

func (t *table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = terminal.Line(cell)
	}
	// If standard output fails here, it fails again in the caller's Flush.
	if t.rows++; t.rows%tableRows == 0 {
		_ = t.Flush()
	}
	_, _ = fmt.Fprintln(t, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

// printTable prints a row for each item under a heading, or else a note that there are none.
func printTable[T any](items iter.Seq2[T, error], none string, heading []string, cells func(T) []string) error {
	t := newTable()
	for item, err := range items {
		if err != nil {
			_ = t.Flush()
			return err
		}
		if t.rows == 0 {
			t.row(heading...)
		}
		t.row(cells(item)...)
	}
	if t.rows == 0 {
		note("%s", none)
	}
	return t.Flush()
}

// printList is printArray or printTable.
func printList[T any](asJSON bool, items iter.Seq2[T, error], none string, heading []string, cells func(T) []string) error {
	if asJSON {
		return printArray(items)
	}
	return printTable(items, none, heading, cells)
}

// itemsOf yields a call's list, or else its error.
func itemsOf[T any](items []T, err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err != nil {
			yield(*new(T), err)
			return
		}
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

func timeText(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// brief returns the start of a payload, for a table.
func brief(payload json.RawMessage) string {
	const longest = 200
	var compact bytes.Buffer
	if json.Compact(&compact, payload) != nil {
		return ""
	}
	if text := fmt.Sprintf("%.*s", longest, compact.Bytes()); len(text) < compact.Len() {
		return fmt.Sprintf("%s… (%d bytes; see --json)", text, compact.Len())
	}
	return compact.String()
}

// shortHash is enough of a module's hash to tell it from others.
func shortHash(hash string) string { return hash[:min(len(hash), 12)] }
