package client

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"strings"
)

func checkEventStream(resp *http.Response) error {
	if kind := resp.Header.Get("Content-Type"); !strings.HasPrefix(kind, "text/event-stream") {
		return fmt.Errorf("its type is %q, and not an event stream", kind)
	}
	return nil
}

// readEvent returns the next server-sent event that has data. Lines may be of any
// length, and an event that is cut off is an error.
func readEvent(lines *bufio.Reader) (name string, data []byte, _ error) {
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return "", nil, err
		}
		if len(bytes.TrimSpace(line)) == 0 {
			if data != nil {
				return name, data, nil
			}
			name = ""
		} else if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, value...)
		} else if value, ok := bytes.CutPrefix(line, []byte("event:")); ok {
			name = string(bytes.TrimSpace(value))
		}
	}
}
