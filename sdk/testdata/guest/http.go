package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/url"
	"testing/fstest"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// transports are of the sorts that libraries make for themselves.
var transports = map[string]http.RoundTripper{
	"none":    nil,
	"default": http.DefaultTransport,
	"clone":   http.DefaultTransport.(*http.Transport).Clone(),
	"own": &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: time.Second}).DialContext,
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, ServerName: "a.test"}, ForceAttemptHTTP2: true,
	},
	"uncompressed": &http.Transport{DisableCompression: true},
	"impatient":    &http.Transport{ResponseHeaderTimeout: time.Second},
	"files":        filesTransport(),

	"proxy":       &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: "proxy.test"})},
	"certificate": &http.Transport{TLSClientConfig: &tls.Config{Certificates: make([]tls.Certificate, 1)}},
	"roots":       &http.Transport{TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}},
	"name":        &http.Transport{TLSClientConfig: &tls.Config{ServerName: "b.test"}},
	"pin":         &http.Transport{TLSClientConfig: &tls.Config{VerifyConnection: func(tls.ConnectionState) error { return nil }}},
}

func init() {
	workflow.Activity("get", get)
	workflow.Register("get", get)
}

func filesTransport() *http.Transport {
	t := &http.Transport{}
	t.RegisterProtocol("file", http.NewFileTransportFS(fstest.MapFS{"a": {Data: []byte("text")}}))
	return t
}

type getting struct {
	URL, Transport string
	Timeout        time.Duration
}

func get(_ context.Context, g getting) (string, error) {
	get := http.Get
	if g.Transport != "" {
		get = (&http.Client{Transport: transports[g.Transport], Timeout: g.Timeout}).Get
	}
	resp, err := get(g.URL)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}
