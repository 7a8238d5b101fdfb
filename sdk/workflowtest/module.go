package workflowtest

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/reprise-engine/reprise/sdk/client"
)

// module is built once, and given to the server once.
type module struct {
	bytes func() ([]byte, error)
	hash  func() (string, error)
}

// modules holds each *module, by its absolute path.
var modules sync.Map

func moduleAt(path string) *module {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	m := &module{bytes: sync.OnceValues(func() ([]byte, error) { return load(path) })}
	m.hash = sync.OnceValues(func() (string, error) { return upload(path, m) })
	first, _ := modules.LoadOrStore(path, m)
	return first.(*module)
}

func load(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("a module is a .wasm file or the folder of a main package: %w", err)
	} else if !info.IsDir() {
		return os.ReadFile(path)
	}
	dir, err := os.MkdirTemp("", "workflowtest-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var watching sync.WaitGroup
	watching.Go(func() { watchSource(path) })
	defer watching.Wait()
	built := filepath.Join(dir, "module.wasm")
	if _, err := runProgram("build", path, "-o", built); err != nil {
		return nil, err
	}
	return os.ReadFile(built)
}

// upload puts the module in the default namespace, where every world finds it.
func upload(path string, m *module) (hash string, err error) {
	wasm, err := m.bytes()
	if err != nil {
		return "", err
	}
	s, err := sharedServer()
	if err != nil {
		return "", err
	}
	c, err := (&world{server: s}).client()
	if err != nil {
		return "", err
	}
	d, err := c.Deploy(background, wasm, client.DeployOptions{})
	if err != nil {
		return "", fmt.Errorf("deploy %s: %w", path, err)
	}
	return d.Module, nil
}
