//go:build unix

package testdb

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestServerGoesWithItsParent(t *testing.T) {
	const role = "REPRISE_TESTDB_PARENT"
	if os.Getenv(role) != "" {
		in := Start(t, Redis).instance
		fmt.Println(in.address(), in.dir)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	Start(t, Redis) // It skips the test where the parent could start none.
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), role+"=1")
	_, err := parent.StdinPipe()
	must(t, err)
	out, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	var address, dir string
	_, err = fmt.Fscanln(out, &address, &dir)
	must(t, err)
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer func() { _ = conn.Close() }()

	must(t, parent.Process.Kill())
	_ = parent.Wait()
	deadline := time.Now().Add(time.Minute) // Only so that a failure does not hang.
	must(t, conn.SetDeadline(deadline))
	if _, err := conn.Read(make([]byte, 1)); os.IsTimeout(err) {
		t.Fatal("the server is still there")
	}
	for _, err := os.Stat(dir); err == nil; _, err = os.Stat(dir) {
		if time.Now().After(deadline) {
			t.Fatal("its data is still there")
		}
		time.Sleep(20 * time.Millisecond)
	}
}
