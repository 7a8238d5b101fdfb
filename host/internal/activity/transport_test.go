package activity

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// fakeNetwork opens no socket: its names are a table, and its connections are pipes.
type fakeNetwork struct {
	t      *testing.T
	runner *Runner
	// names has the addresses of each name, with spaces between.
	names map[string]string
	// Dialling silent hangs. The names in proxied go through the proxy 10.0.0.9:3128.
	silent  string
	proxied map[string]bool

	mu      sync.Mutex // guards dialled
	dialled []string
}

func onFakeNetwork(t *testing.T, test func(*testing.T, *fakeNetwork)) {
	synctest.Test(t, func(t *testing.T) {
		n := &fakeNetwork{t: t, names: map[string]string{}}
		n.runner = &Runner{
			limits:     &limits.Limits{GuestMemoryBytes: 1 << 20},
			transports: newTransports(network{lookup: n.lookup, dial: n.dial, proxy: n.proxy}),
			sockets:    newSockets(limits.OpenFiles()),
		}
		defer n.runner.Close()
		test(t, n)
	})
}

func (n *fakeNetwork) lookup(_ context.Context, _, host string) (addresses []netip.Addr, _ error) {
	for text := range strings.FieldsSeq(n.names[host]) {
		addresses = append(addresses, netip.MustParseAddr(text))
	}
	if addresses == nil {
		return nil, errors.New("no such host")
	}
	return addresses, nil
}

func (n *fakeNetwork) dial(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address)
	n.mu.Unlock()
	if address == n.silent {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	near, far := net.Pipe()
	go serveFake(far)
	return near, nil
}

// serveFake redirects a request to the URL in its query, if it has one.
func serveFake(conn net.Conn) {
	for reader := bufio.NewReader(conn); ; {
		request, err := http.ReadRequest(reader)
		if err != nil {
			return
		}
		head := "200 OK"
		if request.URL.RawQuery != "" {
			head = "302 Found\r\nLocation: " + request.URL.RawQuery
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 "+head+"\r\nContent-Length: 0\r\n\r\n")
	}
}

func (n *fakeNetwork) proxy(request *http.Request) (*url.URL, error) {
	if n.proxied[request.URL.Host] {
		return url.Parse("http://10.0.0.9:3128")
	}
	return nil, nil
}

// get returns the event that a guest gets for its request, in an attempt that may call the allowed hosts.
func (n *fakeNetwork) get(allowed, target string) string {
	ctx, cancel := context.WithCancel(n.t.Context())
	defer cancel()
	deployment := &catalog.Deployment{Settings: catalog.Settings{AllowHTTP: strings.Fields(allowed)}}
	a := &attempt{runner: n.runner, deployment: deployment, guest: &guest{}, ctx: ctx}
	head := expect.Must(json.Marshal(abi.HTTPRequest{Method: http.MethodGet, URL: target}))(n.t)
	expect.Must(a.Call(abi.FuncHTTPRequest, head, nil))(n.t)
	event, _ := a.finishStep(<-a.exchanges.done)
	synctest.Wait() // The connection goes back to its pool.
	return string(event.Body)
}

func (n *fakeNetwork) want(allowed, target, outcome string, dialled ...string) {
	n.t.Helper()
	n.dialled = nil
	if got := n.get(allowed, target); !strings.Contains(got, outcome) {
		n.t.Errorf("%s under %s gave %s, want %s", target, allowed, got, outcome)
	}
	expect.Equal(n.t, "what "+target+" dialled", n.dialled, dialled)
}

const (
	answered = `"status":200`
	refused  = `"type":"not_allowed"`
)

func TestWildcardReachesOnlyPublicAddresses(t *testing.T) {
	const public = `1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
		::ffff:11.0.0.1 2600::1 2001:200::1 64:ff9b::b00:2`
	const others = `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 168.63.129.16 169.254.0.1
		172.16.0.0 172.31.255.255 192.0.0.1 192.0.2.1 192.88.99.1 192.168.0.1 198.19.0.1 198.51.100.1 203.0.113.1
		224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 2600::1%eth0 fec0::1 fd00::1 ff02::1
		::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b::7f00:1 64:ff9b:1::b00:1
		2002:a00:1::1 2001::f5ff:fffe 2001:db8::1 3fff::1`
	for addresses, outcome := range map[string]string{public: answered, others: refused} {
		for address := range strings.FieldsSeq(addresses) {
			onFakeNetwork(t, func(_ *testing.T, n *fakeNetwork) {
				var dialled []string
				if outcome == answered {
					dialled = []string{net.JoinHostPort(strings.TrimPrefix(address, "::ffff:"), "80")}
				}
				n.names["a.shop.test"] = address
				n.want("*.shop.test", "http://a.shop.test", outcome, dialled...)
				literal := url.URL{Scheme: "http", Host: net.JoinHostPort(address, "80")}
				n.want("*", literal.String(), outcome, dialled...)
			})
		}
	}
}

func TestRefusalSaysWhatToDoAndIsFinal(t *testing.T) {
	onFakeNetwork(t, func(_ *testing.T, n *fakeNetwork) {
		n.names["db.test"] = "10.0.0.1"
		n.want("*", "https://db.test", `{"type":"not_allowed","message":"db.test has no public address, `+
			`and a wildcard reaches no other: deploy with --allow-http db.test:443","non_retryable":true}`)
		n.want("*", "https://unknown.test", `{"type":"http","message":"no such host"}`)
	})
}

func TestWildcardTriesEachPublicAddressOfAName(t *testing.T) {
	onFakeNetwork(t, func(_ *testing.T, n *fakeNetwork) {
		n.names["a.test"], n.silent = "10.0.0.1 2600::1 127.0.0.1 11.0.0.1 11.0.0.2", "[2600::1]:80"
		n.want("*", "http://a.test", answered, "[2600::1]:80", "11.0.0.1:80")
	})
}

func TestWildcardDoesNotReuseTheConnectionOfANamedHost(t *testing.T) {
	onFakeNetwork(t, func(_ *testing.T, n *fakeNetwork) {
		n.names["db.test"], n.names["a.test"] = "10.0.0.1", "11.0.0.1"
		n.want("* db.test", "http://db.test", answered, "db.test:80")
		n.want("db.test", "http://db.test", answered)
		n.want("*", "http://db.test", refused)

		n.want("*", "http://a.test", answered, "11.0.0.1:80")
		n.want("*", "http://a.test", answered)
	})
}

func TestNameThatTurnsPrivateIsJudgedAgain(t *testing.T) {
	onFakeNetwork(t, func(_ *testing.T, n *fakeNetwork) {
		n.names["a.test"] = "11.0.0.1"
		n.want("*", "http://a.test", answered, "11.0.0.1:80")
		n.runner.transports.public.CloseIdleConnections()
		n.names["a.test"] = "127.0.0.1"
		n.want("*", "http://a.test", refused)
	})
}

func TestRedirectIsLeftToTheGuestAndJudgedLikeAnyRequest(t *testing.T) {
	onFakeNetwork(t, func(_ *testing.T, n *fakeNetwork) {
		n.want("* a.test", "http://a.test?http://10.0.0.1/", `"Location":["http://10.0.0.1/"]`, "a.test:80")
		n.want("* a.test", "http://10.0.0.1/", refused)
	})
}

func TestOnlyANamedHostGoesThroughAProxy(t *testing.T) {
	onFakeNetwork(t, func(_ *testing.T, n *fakeNetwork) {
		n.names["a.test"], n.names["direct.test"] = "11.0.0.1", "11.0.0.2"
		n.proxied = map[string]bool{"a.test": true}
		n.want("a.test", "http://a.test", answered, "10.0.0.9:3128")
		n.want("*", "http://a.test", refused+`,"message":"this server would reach a.test through a proxy`)
		n.want("*", "http://direct.test", answered, "11.0.0.2:80")
	})
}
