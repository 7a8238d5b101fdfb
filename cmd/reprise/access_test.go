//go:build unix

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func TestTokensAndNamespacesFromTheCommandLine(t *testing.T) {
	t.Parallel()
	data := newData(t)
	var admin, billing struct{ Token string }
	newShell(t).run("token", "create", "boss", "--role", "admin", "--data", data).decode(&admin)
	_, stranger := newShell(t).serve(data)
	stranger.run("list").exits(1, "--token")
	sh := stranger.with("REPRISE_TOKEN=" + admin.Token)

	sh.run("namespace", "create", "billing", "--retention", "30d").exits(0)
	sh.run("namespace", "update", "billing", "--description", "invoices").exits(0)
	sh.run("namespace", "list").shows("billing", "30d", "invoices", "default", "for ever")
	sh.run("token", "create", "x").exits(2, "--role")
	sh.run("token", "create", "x", "--role", "read", "--namespace", "billing").exits(2, "--for")
	sh.run("token", "create", "on-call", "--role", "operate", "--for", "billing").decode(&billing)
	sh.run("token", "list").shows("boss", "(all)", "on-call", "operate", "billing")
	sh.run("deploy", guest, "--namespace", "billing").exits(0)

	onCall := stranger.with("REPRISE_TOKEN="+billing.Token, "REPRISE_NAMESPACE=billing")
	onCall.run("deploy", guest).exits(1, "needs the role admin")
	onCall.run("list", "--namespace", "default").exits(1, `not for "default"`)
	onCall.run("start", "await", "--id", "a").exits(0)
	sh.run("namespace", "delete", "billing", "--yes").exits(1, "open runs")
	onCall.run("terminate", "a").exits(0)
	onCall.run("history", "a").shows("on-call")

	sh.run("token", "revoke", "on-call").exits(0)
	onCall.run("list").exits(1, "revoked")
	sh.run("namespace", "delete", "billing").exits(2, "--yes")
	sh.run("namespace", "delete", "billing", "--yes").exits(0)
	sh.run("list", "--namespace", "billing").exits(1, "billing")
}

// writeCertificate makes one for loopback that signs itself.
func writeCertificate(t *testing.T, certFile, keyFile string) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	must(t, os.WriteFile(certFile, cert, 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes}), 0o600))
	return cert
}

func TestTLSWithACertificateThatIsRenewed(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("macOS does not read SSL_CERT_FILE")
	}
	t.Parallel()
	sh := newShell(t)
	cert, key, first := filepath.Join(sh.dir, "cert.pem"), filepath.Join(sh.dir, "key.pem"), filepath.Join(sh.dir, "first.pem")
	sh.run("serve", "--listen", "127.0.0.1:0", "--tls-cert", cert).exits(2, "go together")
	sh.run("serve", "--listen", "127.0.0.1:0", "--tls-cert", cert, "--tls-key", key).exits(1, "cert.pem")
	must(t, os.WriteFile(first, writeCertificate(t, cert, key), 0o600))
	server, plain := sh.serve(newData(t), "--tls-cert", cert, "--tls-key", key)
	plain.run("list").exits(1, "HTTPS")
	secure := sh.with("REPRISE_SERVER=https://" + server.address())
	secure.run("list").exits(1, "certificate")
	secure.with("SSL_CERT_FILE=" + first).run("list").exits(0)

	must(t, os.WriteFile(key, []byte("half written"), 0o600))
	secure.with("SSL_CERT_FILE=" + first).run("list").exits(0)
	server.awaitLog("keeping the earlier certificate")
	writeCertificate(t, cert, key)
	secure.with("SSL_CERT_FILE="+first).run("list").exits(1, "certificate")
	secure.with("SSL_CERT_FILE=" + cert).run("list").exits(0)
}
