package rpc

import (
	"io"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAPluginHasTimerSlackAndItsHostKeepsItsOwn(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, _ := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
	c := newChild(Plugin{Path: "cat", Args: []string{"/proc/self/timerslack_ns"}}.withDefaults())
	if err := c.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer c.stop()
	if got, err := io.ReadAll(c.Stdout()); err != nil || string(got) != "1000000\n" {
		t.Errorf("the plugin has %q, %v", got, err)
	}
	if after, err := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0); err != nil || after != before {
		t.Errorf("the host had %d and has %d, %v", before, after, err)
	}
}
