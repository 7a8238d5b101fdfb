package abi

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
)

// HTTPRequest is the head of FuncHTTPRequest as JSON, and of FuncHTTPSend as lines.
type HTTPRequest struct {
	Method string              `json:"method"`
	URL    string              `json:"url"`
	Header map[string][]string `json:"header,omitempty"`
	// Decode has the host undo the response's Content-Encoding. The headers stay as they came.
	Decode bool `json:"decode,omitempty"`
}

// HTTPResponse is the result of FuncHTTPRequest's step as JSON, and of FuncHTTPSend's as lines.
type HTTPResponse struct {
	Status int                 `json:"status"`
	Header map[string][]string `json:"header,omitempty"`
	// ContentLength is -1 when it is not known.
	ContentLength int64 `json:"content_length"`
	// Body is what came with the head.
	Body []byte `json:"-"`
	// Whole means that Body is all of it, and that the host has ended the exchange.
	Whole bool `json:"-"`
}

// AppendLines appends the head of FuncHTTPSend.
func (r *HTTPRequest) AppendLines(to []byte) []byte {
	to = append(append(append(append(to, r.Method...), '\n'), r.URL...), '\n')
	return appendHeader(appendFlag(to, r.Decode), r.Header)
}

// ParseHTTPRequest reads the head of FuncHTTPSend.
func ParseHTTPRequest(head []byte) (HTTPRequest, error) {
	lines := strings.Split(string(head), "\n")
	header, ok := parseHeader(lines)
	if !ok {
		return HTTPRequest{}, Invalid(FuncHTTPSend, "the method, the URL or a header has a line break, or the head is not as the ABI describes")
	}
	return HTTPRequest{Method: lines[0], URL: lines[1], Decode: lines[2] == "1", Header: header}, nil
}

// AppendLines appends the result of FuncHTTPSend's step.
func (r *HTTPResponse) AppendLines(to []byte) []byte {
	to = append(strconv.AppendInt(to, int64(r.Status), 10), '\n')
	to = append(strconv.AppendInt(to, r.ContentLength, 10), '\n')
	to = appendHeader(appendFlag(to, r.Whole), r.Header)
	return append(append(to, 0), r.Body...)
}

// ParseHTTPResponse reads the result of FuncHTTPSend's step. Body is part of it.
func ParseHTTPResponse(result []byte) (HTTPResponse, error) {
	head, body, _ := bytes.Cut(result, []byte{0})
	lines := strings.Split(string(head), "\n")
	if header, ok := parseHeader(lines); ok {
		status, statusErr := strconv.Atoi(lines[0])
		length, lengthErr := strconv.ParseInt(lines[1], 10, 64)
		if statusErr == nil && lengthErr == nil {
			return HTTPResponse{Status: status, ContentLength: length, Whole: lines[2] == "1", Header: header, Body: body}, nil
		}
	}
	return HTTPResponse{}, errors.New("the host's response is not as the ABI describes")
}

func appendFlag(to []byte, set bool) []byte {
	if set {
		return append(to, "1\n"...)
	}
	return append(to, "0\n"...)
}

func appendHeader(to []byte, header map[string][]string) []byte {
	var count int64
	for name, values := range header {
		for _, value := range values {
			to = append(append(append(append(to, name...), '\n'), value...), '\n')
			count++
		}
	}
	return strconv.AppendInt(to, count, 10)
}

// parseHeader also checks the flag, and the count in the last line, which a line break in any text would falsify.
func parseHeader(lines []string) (map[string][]string, bool) {
	const first = 3
	last := len(lines) - 1
	count := (last - first) / 2
	if last < first || last != first+2*count || lines[last] != strconv.Itoa(count) || lines[2] != "0" && lines[2] != "1" {
		return nil, false
	}
	header := make(map[string][]string, count)
	for i := first; i < last; i += 2 {
		name, values := lines[i], lines[i+1:i+2:i+2]
		if earlier := header[name]; earlier != nil {
			values = append(earlier, values...)
		}
		header[name] = values
	}
	return header, true
}
