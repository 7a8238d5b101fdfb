package activity

import (
	"net/netip"
	"slices"
)

var (
	// globalIPv6 leaves out loopback, link-local, unique local and multicast addresses, among others.
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 is how a network with only IPv6 reaches the IPv4 address in the last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")

	notPublic = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // unspecified
		netip.MustParsePrefix("10.0.0.0/8"),       // private
		netip.MustParsePrefix("100.64.0.0/10"),    // shared
		netip.MustParsePrefix("127.0.0.0/8"),      // loopback
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's services for its own machines
		netip.MustParsePrefix("169.254.0.0/16"),   // link-local
		netip.MustParsePrefix("172.16.0.0/12"),    // private
		netip.MustParsePrefix("192.0.0.0/24"),     // for protocols
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("192.168.0.0/16"),   // private
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("224.0.0.0/3"),      // multicast, reserved and broadcast
		netip.MustParsePrefix("2001::/23"),        // for protocols, such as Teredo's tunnel to any IPv4 address
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4, another such tunnel
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)

// isPublic reports whether a wildcard may reach the address. One with a zone is in no prefix, and so is not public.
func isPublic(a netip.Addr) bool {
	if a = a.Unmap(); nat64.Contains(a) {
		a = netip.AddrFrom4([4]byte(a.AsSlice()[12:]))
	}
	inRange := func(p netip.Prefix) bool { return p.Contains(a) }
	return (a.Is4() || globalIPv6.Contains(a)) && !slices.ContainsFunc(notPublic, inRange)
}
