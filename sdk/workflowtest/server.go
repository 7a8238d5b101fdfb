package workflowtest

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"sync"
)

// server is the `reprise serve --test` of this process.
type server struct {
	address, token string
	// lifeline is the server's standard input. It closes with this process, and the server then ends.
	lifeline io.Closer

	mu sync.Mutex // guards log
	// log has the last of what the server printed, for when it is lost.
	log []string
}

var sharedServer = sync.OnceValues(startServer)

func startServer() (*server, error) {
	cmd, err := command("serve", "--test", "--listen", "127.0.0.1:0", "--log-level", "warn")
	if err != nil {
		return nil, err
	}
	// The token keeps out the machine's other users.
	s := &server{token: rand.Text()}
	cmd.Env = append(cmd.Env, "REPRISE_TOKEN="+s.token)
	if s.lifeline, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	lines := bufio.NewReader(stderr)
	if s.address = s.readLog(lines); s.address == "" {
		return nil, fmt.Errorf("`reprise serve --test` ended before it listened (%w)\n%s", cmd.Wait(), s.lastWords())
	}
	go func() {
		for s.readLog(lines) != "" {
		}
		_ = cmd.Wait() // The next call reports that the server is gone.
	}()
	return s, nil
}

// readLog reads until the server names its address, or ends.
func (s *server) readLog(lines *bufio.Reader) (address string) {
	const keptLines = 200
	for {
		line, err := lines.ReadString('\n')
		if _, address, found := strings.Cut(line, "listening addr="); found {
			return strings.TrimSpace(address)
		}
		s.mu.Lock()
		s.log = append(s.log[max(0, len(s.log)-keptLines):], line)
		s.mu.Unlock()
		if err != nil {
			return ""
		}
	}
}

func (s *server) lastWords() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.log, "")
}
