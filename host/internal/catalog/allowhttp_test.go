package catalog

import (
	"net/url"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

func allowing(hosts string) *Settings { return &Settings{AllowHTTP: strings.Fields(hosts)} }

func TestSettingsAllowOnlyTheirHostsAndPorts(t *testing.T) {
	for hosts, targets := range map[string]map[string]Reach{
		"Any.test tls.test:443 [::1]:8080": {
			"http://any.test:81/x": ReachAny, "ftp://any.test": ReachNone, "http://sub.any.test": ReachNone,
			"https://tls.test": ReachAny, "http://tls.test": ReachNone, "http://[::1]:8080": ReachAny, "http://[::1]": ReachNone,
		},
		"*.Shop.test db.shop.test:81 *.tls.test:443": {
			"http://a.SHOP.test": ReachPublic, "http://a.b.shop.test:1": ReachPublic,
			"http://shop.test": ReachNone, "http://myshop.test": ReachNone, "http://a.shop.test.other.test": ReachNone,
			"http://a.shop.test@other.test": ReachNone, "http://[2001:db8::1%25.shop.test]": ReachNone,
			"http://db.shop.test:81": ReachAny, "http://db.shop.test": ReachPublic,
			"https://a.tls.test": ReachPublic, "http://a.tls.test": ReachNone,
		},
		"*": {
			"http://a.test": ReachPublic, "http://127.0.0.1:1": ReachPublic, "http://*": ReachPublic,
			"http://:80": ReachNone, "ftp://a.test": ReachNone,
		},
		// In lower case İ is i, but in DNS it makes another name.
		"api.test *.mail.test": {"http://apİ.test": ReachNone, "http://a.maİl.test": ReachNone},
		"*:443":                {"https://a.test": ReachPublic, "http://a.test": ReachNone},
	} {
		for target, want := range targets {
			expect.Equal(t, target+" under "+hosts, allowing(hosts).Reach(expect.Must(url.Parse(target))(t)), want)
		}
	}
}

func TestMalformedWildcardsAreRefused(t *testing.T) {
	for _, allowed := range strings.Fields("** *. *..test *a.test a.*.test a.* *.*.test *.0.0.1 10.* *:* *:70000 https://* *.a.test/ *,a.test [*]") {
		t.Run(allowed, func(t *testing.T) { expect.Refused(t, expect.ErrOf(parseAllowedHost(allowed)), problem.Invalid) })
	}
}

func TestOnlyAWiderWildcardKeepsAWildcard(t *testing.T) {
	before := allowing("*.a.test *.b.a.test:443 db.a.test")
	for after, dropped := range map[string][]string{
		"* db.a.test":          nil,
		"*.test db.a.test":     nil,
		"*":                    {"allow-http db.a.test"},
		"*:443 db.a.test":      {"allow-http *.a.test"},
		"*.b.a.test db.a.test": {"allow-http *.a.test"},
		"a.test db.a.test":     {"allow-http *.a.test", "allow-http *.b.a.test:443"},
	} {
		expect.Equal(t, "what "+after+" drops", before.without(allowing(after)), dropped)
	}
}
