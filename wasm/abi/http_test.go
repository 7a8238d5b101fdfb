package abi

import (
	"reflect"
	"strings"
	"testing"
)

func FuzzHTTPRequestArrivesAsItIsOrIsRefused(f *testing.F) {
	f.Add("GET", "http://a.test/", "A", "\xff", "")
	f.Add("GET", "http://a.test/", "A", "b\nEvil\nc", "")
	f.Add("GET", "http://a.test/\n0\nEvil", "A", "b", "\n")
	f.Add("GET", "http://a.test/", "A", "b", "c\n2")
	f.Fuzz(func(t *testing.T, method, url, name, first, second string) {
		sent := HTTPRequest{Method: method, URL: url, Decode: len(url)%2 == 0, Header: map[string][]string{name: {first, second}}}
		got, err := ParseHTTPRequest(sent.AppendLines(nil))
		if broken := strings.Contains(method+url+name+first+second, "\n"); broken != (err != nil) || !broken && !reflect.DeepEqual(got, sent) {
			t.Errorf("%+v arrived as %+v, %v", sent, got, err)
		}
	})
}

func FuzzHTTPLines(f *testing.F) {
	for _, seed := range []string{"", "\n\n", "\n\n\n", "200\n-1\n0\n0", "200\n3\n1\nA\nb\nC\n\nA\nd\n3\x00\n\x00z"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ParseHTTPRequest(data)
		if first, err := ParseHTTPResponse(data); err == nil {
			again, err := ParseHTTPResponse(first.AppendLines(nil))
			if again.Body = append(first.Body[:0:0], again.Body...); err != nil || !reflect.DeepEqual(first, again) {
				t.Errorf("%+v came back as %+v, %v", first, again, err)
			}
		}
	})
}
