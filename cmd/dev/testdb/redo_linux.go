package testdb

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// NameThreads is the argument that a server must be started with for HoldRedo.
const NameThreads = "--performance-schema=ON"

// HoldRedo stops the thread that writes MySQL's redo log, until the server is killed. The rest of the server goes on.
// It skips the test if it may not trace the server.
func (s *Server) HoldRedo() {
	s.t.Helper()
	thread := findThread(s.instance.running.cmd.Process.Pid, "ib_log_writer")
	if thread == 0 {
		s.t.Fatal("the server has no thread that writes its redo log")
	}
	stopped := make(chan error)
	go func() {
		runtime.LockOSThread() // The tracer is a thread, which ends with this goroutine.
		err := errors.Join(unix.PtraceSeize(thread), unix.PtraceInterrupt(thread))
		if err == nil {
			err = waitForThread(thread)
		}
		stopped <- err
		// The server's end is reported only once its tracer has seen that of the thread.
		_ = waitForThread(thread)
	}()
	if err := <-stopped; err != nil {
		s.t.Skip("it needs the right to trace a child: ", err)
	}
}

func findThread(process int, name string) (id int) {
	files, _ := filepath.Glob("/proc/" + strconv.Itoa(process) + "/task/*/comm")
	for _, file := range files {
		if text, _ := os.ReadFile(file); strings.TrimSpace(string(text)) == name {
			id, _ = strconv.Atoi(filepath.Base(filepath.Dir(file)))
		}
	}
	return id
}

func waitForThread(id int) error {
	for {
		if _, err := unix.Wait4(id, nil, unix.WALL, nil); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
