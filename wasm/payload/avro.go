package payload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/hamba/avro/v2"
)

// An encoding starts with the single-object marker and the fingerprint of the
// schema durable_workflow.protocol.Value.
const (
	marker      = "\xc3\x01"
	fingerprint = "\xe2\xa3\x3d\xff\x55\x80\x22\x37"
	header      = marker + fingerprint
)

// The branches of the schema's union.
const (
	branchNull = iota
	branchBoolean
	branchLong
	branchDouble
	branchBytes
	branchString
	branchArray
	branchMap
)

var errCutShort = errors.New("it is cut short")

func encodeAvro(v value, sizeHint int) []byte {
	w := avro.NewWriter(nil, len(header)+sizeHint)
	_, _ = w.Write([]byte(header)) // it only appends
	writeAvro(w, v)
	return w.Buffer()
}

func writeAvro(w *avro.Writer, v value) {
	switch v := v.(type) {
	case nil:
		w.WriteLong(branchNull)
	case bool:
		w.WriteLong(branchBoolean)
		w.WriteBool(v)
	case int64:
		w.WriteLong(branchLong)
		w.WriteLong(v)
	case float64:
		w.WriteLong(branchDouble)
		w.WriteDouble(v)
	case []byte:
		w.WriteLong(branchBytes)
		w.WriteBytes(v)
	case string:
		w.WriteLong(branchString)
		w.WriteString(v)
	case list:
		w.WriteLong(branchArray)
		writeBlock(w, v, writeAvro)
	case object:
		w.WriteLong(branchMap)
		writeBlock(w, v, func(w *avro.Writer, m member) {
			w.WriteString(m.key)
			writeAvro(w, m.value)
		})
	}
}

func writeBlock[T any](w *avro.Writer, items []T, write func(*avro.Writer, T)) {
	if len(items) > 0 {
		w.WriteLong(int64(len(items)))
	}
	for _, item := range items {
		write(w, item)
	}
	w.WriteLong(0)
}

func decodeAvro(data []byte) (value, error) {
	v, err := decodeFrame(data)
	if err != nil {
		return nil, fmt.Errorf("bad Avro payload: %w", err)
	}
	return v, nil
}

func decodeFrame(data []byte) (value, error) {
	switch {
	case !bytes.HasPrefix(data, []byte(marker)):
		return nil, errors.New("it does not start with the single-object marker c301")
	case len(data) < len(header):
		return nil, errCutShort
	case !bytes.HasPrefix(data, []byte(header)):
		return nil, fmt.Errorf("its schema's fingerprint is %x, not %x", data[len(marker):len(header)], fingerprint)
	}
	d := decoder{r: avro.NewReader(nil, 0).Reset(data[len(header):]), size: int64(len(data))}
	v, err := d.value(0)
	if err != nil {
		return nil, err
	}
	if d.r.Peek(); d.r.Error == nil {
		return nil, errors.New("there are bytes after its value")
	}
	return v, nil
}

type decoder struct {
	r    *avro.Reader
	size int64 // of the whole input
}

func (d decoder) err() error {
	if errors.Is(d.r.Error, io.EOF) || errors.Is(d.r.Error, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return d.r.Error
}

func (d decoder) value(depth int) (value, error) {
	branch := d.r.ReadLong()
	// Bytes count as a level, because in JSON they are one.
	if depth == maxDepth && (branch == branchArray || branch == branchMap || branch == branchBytes) {
		return nil, errTooDeep
	}
	switch branch {
	case branchNull:
		return nil, d.err()
	case branchBoolean:
		return d.r.ReadBool(), d.err()
	case branchLong:
		return d.r.ReadLong(), d.err()
	case branchDouble:
		return d.double()
	case branchBytes:
		return d.bytes()
	case branchString:
		return d.string()
	case branchArray:
		return d.list(depth + 1)
	case branchMap:
		return d.object(depth + 1)
	default:
		return nil, fmt.Errorf("the schema has no branch %d", branch)
	}
}

func (d decoder) double() (float64, error) {
	f := d.r.ReadDouble()
	if d.r.Error == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return 0, fmt.Errorf("the double %v is not finite", f)
	}
	return f, d.err()
}

// bytes stands in for Reader.ReadBytes, which allocates whatever length is claimed.
func (d decoder) bytes() ([]byte, error) {
	length := d.r.ReadLong()
	if length < 0 {
		return nil, fmt.Errorf("a length is negative: %d", length)
	}
	if length > d.size {
		return nil, errCutShort
	}
	b := make([]byte, length)
	d.r.Read(b)
	return b, d.err()
}

func (d decoder) string() (string, error) {
	b, err := d.bytes()
	if err == nil && !utf8.Valid(b) {
		err = errNotUTF8
	}
	return string(b), err
}

func (d decoder) list(depth int) (list, error) {
	var items list
	err := d.blocks(func() error {
		item, err := d.value(depth)
		if err != nil {
			return atIndex(err, len(items))
		}
		items = append(items, item)
		return nil
	})
	return items, err
}

func (d decoder) object(depth int) (object, error) {
	var members object
	err := d.blocks(func() error {
		key, err := d.string()
		if err != nil {
			return atKey(err, key)
		}
		v, err := d.value(depth)
		if err != nil {
			return atKey(err, key)
		}
		members = append(members, member{key, v})
		return nil
	})
	return members, err
}

// blocks calls item for each one counted. Every item takes a byte or more, so a
// false count ends with the input.
func (d decoder) blocks(item func() error) error {
	for {
		count, size := d.r.ReadBlockHeader()
		if d.r.Error != nil || count == 0 {
			return d.err()
		}
		if count < 0 || size < 0 || size > d.size {
			return fmt.Errorf("a block claims %d items in %d bytes", count, size)
		}
		for range count {
			if err := item(); err != nil {
				return err
			}
		}
	}
}
