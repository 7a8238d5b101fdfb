package activity

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
)

// The addresses of a name share dialTimeout, but each that is tried gets at least minDialTimeout.
const (
	dialTimeout    = 30 * time.Second
	minDialTimeout = 2 * time.Second
)

// network is what requests need of the machine.
type network struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	proxy  func(*http.Request) (*url.URL, error)
}

var systemNetwork = network{
	lookup: net.DefaultResolver.LookupNetIP,
	dial:   (&net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}).DialContext,
	proxy:  http.ProxyFromEnvironment,
}

// transports has a pool of connections for each reach. An address is judged only when it is dialled,
// so in one pool a wildcard could reuse a private connection that another deployment had opened by name.
type transports struct{ named, public *http.Transport }

func newTransports(n network) transports {
	named := http.DefaultTransport.(*http.Transport).Clone()
	public := http.DefaultTransport.(*http.Transport).Clone()
	const idleForEachHost = 64
	named.MaxIdleConnsPerHost, public.MaxIdleConnsPerHost = idleForEachHost, idleForEachHost
	named.DialContext, named.Proxy = n.dial, n.proxy
	public.DialContext, public.Proxy = n.dialPublic, n.refuseProxy
	return transports{named, public}
}

// of returns nil for a request that may go nowhere.
func (t transports) of(reach catalog.Reach) *http.Transport {
	switch reach {
	case catalog.ReachAny:
		return t.named
	case catalog.ReachPublic:
		return t.public
	default:
		return nil
	}
}

// refuseProxy neither uses a proxy, which would choose the address itself, nor goes around one that the operator set.
func (n network) refuseProxy(request *http.Request) (*url.URL, error) {
	proxy, err := n.proxy(request)
	if proxy != nil {
		return nil, notAllowed("this server would reach %s through a proxy, where a wildcard cannot be kept to public addresses: "+
			"deploy with --allow-http %[1]s, or add it to the server's NO_PROXY", request.URL.Host)
	}
	return nil, err
}

// dialPublic dials the very addresses that it has judged, since a second lookup could give others.
func (n network) dialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := n.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	addresses = slices.DeleteFunc(addresses, func(a netip.Addr) bool { return !isPublic(a) })
	if len(addresses) == 0 {
		return nil, notAllowed("%s has no public address, and a wildcard reaches no other: deploy with --allow-http %s", host, address)
	}
	var firstErr error
	for _, a := range addresses {
		ctx, cancel := context.WithTimeout(ctx, max(dialTimeout/time.Duration(len(addresses)), minDialTimeout))
		conn, err := n.dial(ctx, network, net.JoinHostPort(a.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}

func (n network) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	return n.lookup(ctx, "ip", host)
}
