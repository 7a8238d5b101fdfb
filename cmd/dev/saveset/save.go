package main

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

//go:embed testdata/guest/*.go
var guestSource embed.FS

const (
	firstModule, secondModule = "first.wasm", "second.wasm"
	tallyID, sleeperID        = "snapshot", "sleeping"
)

// saver fills one set.
type saver struct {
	reprise, store, dir string
	server              *harness.Server
	session
	set manifest
}

// save makes the folder dir, which must not exist.
func save(ctx context.Context, reprise, store, dir string) (err error) {
	if reprise, err = exec.LookPath(reprise); err != nil {
		return err
	}
	s := &saver{reprise: reprise, store: store, dir: dir, set: manifest{OnServer: store != "", Replays: map[string][]string{}}}
	for _, folder := range []string{"", modulesFolder, exportsFolder} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o700); err != nil {
			return err
		}
	}
	defer func() {
		if err != nil && s.server != nil {
			_ = s.server.Stop() // Something else has already failed.
			err = fmt.Errorf("%w\nthe server's log:\n%s", err, &s.server.Stderr)
		}
	}()
	if s.set.Version, err = s.run(ctx, "version"); err != nil {
		return err
	}
	for _, stage := range []func(context.Context) error{s.buildModules, s.restart, s.saveCases, s.saveSleeper} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(s.set, "", " ")
	return errors.Join(err, os.WriteFile(filepath.Join(dir, manifestFile), text, 0o600))
}

// buildModules uses the binary's own SDK and compiler settings, as its users do.
func (s *saver) buildModules(ctx context.Context) error {
	project := filepath.Join(s.dir, "project")
	if _, err := s.run(ctx, "init", project); err != nil {
		return err
	}
	for module, edition := range map[string]string{firstModule: `"first"`, secondModule: `"second"`} {
		for _, name := range []string{"main.go", "edition.go"} {
			source, err := guestSource.ReadFile("testdata/guest/" + name)
			source = bytes.Replace(source, []byte(`edition = "first"`), []byte("edition = "+edition), 1)
			if err := errors.Join(err, os.WriteFile(filepath.Join(project, name), source, 0o600)); err != nil {
				return err
			}
		}
		if _, err := s.run(ctx, "build", project, "-o", filepath.Join(s.dir, modulesFolder, module)); err != nil {
			return err
		}
	}
	return os.RemoveAll(project)
}

func (s *saver) run(ctx context.Context, args ...string) ([]byte, error) {
	return harness.Output(harness.Command(ctx, s.reprise, args...))
}

func (s *saver) restart(ctx context.Context) (err error) {
	if s.server != nil {
		if err := s.server.Stop(); err != nil {
			return err
		}
	}
	s.server, err = harness.Serve(ctx, s.reprise, filepath.Join(s.dir, dataFolder), s.store,
		"--max-pending-inputs", maxPending, "--snapshot-events", "20")
	if err == nil {
		s.address = s.server.Address
	}
	return err
}

// field takes a step, and returns a text of its reply.
func (s *saver) field(ctx context.Context, name string, step step) (string, error) {
	reply, err := s.take(ctx, step)
	text, _ := reply[name].(string)
	return text, err
}

func (s *saver) upload(ctx context.Context, module, query string) (hash string, err error) {
	wasm, err := os.ReadFile(filepath.Join(s.dir, modulesFolder, module))
	if err != nil {
		return "", err
	}
	return s.field(ctx, "module", post("/modules?"+query, wasm))
}

func (s *saver) saveCases(ctx context.Context) (err error) {
	if s.token, err = s.field(ctx, "token", post("/tokens", object{"name": "admin", "role": "admin"})); err != nil {
		return err
	}
	s.set.Token = s.token
	reader, readerErr := s.field(ctx, "token", post("/tokens", object{"name": "reader", "role": "read"}))
	_, secretsErr := s.take(ctx, setSecret("kept", "sesame"), setSecret("early", "unused"), setSecret("late", "unused"))
	_, firstErr := s.upload(ctx, firstModule, "env=GREETING=hello&secret=kept&secret=early&secret=late")
	second, secondErr := s.upload(ctx, secondModule, "deploy=false")
	if err := errors.Join(readerErr, secretsErr, firstErr, secondErr); err != nil {
		return err
	}
	all := cases(second, reader)
	for _, c := range all {
		if _, err := s.take(ctx, c.before...); err != nil {
			return fmt.Errorf("the case %s: %w", c.name, err)
		}
		s.set.Cases = append(s.set.Cases, ending{c.name, c.finish})
	}
	if err := s.awaitSnapshot(ctx); err != nil {
		return err
	}
	for _, c := range all {
		if c.runs == nil {
			c.runs = []string{c.name}
		}
		for _, id := range c.runs {
			if err := s.keepRun(ctx, id, c); err != nil {
				return err
			}
		}
	}
	return errors.Join(
		s.keepExport(ctx, "redriven", "whole-redriven.json", ""),
		s.keepAnswers(ctx, "/schedules", "/tokens", "/secrets", "/namespaces", "/search-attributes"))
}

// awaitSnapshot gives a run events until a new server restores it from a snapshot. They are stored in the background.
func (s *saver) awaitSnapshot(ctx context.Context) error {
	for range 10 {
		if _, err := s.take(ctx, slices.Repeat([]step{signalRun(tallyID, "add", 0)}, 100)...); err != nil {
			return err
		}
		if err := s.restart(ctx); err != nil {
			return err
		}
		stats, err := s.take(ctx, post("/workflows/"+tallyID+"/query/sum", input()), get("/stats"))
		if err != nil || stats["restored_snapshots"] == json.Number("1") {
			return err
		}
	}
	return errors.New("no snapshot was stored")
}

func (s *saver) keepRun(ctx context.Context, id string, c savedCase) error {
	run := "/workflows/" + id
	if err := s.keepAnswers(ctx, run, run+"/runs", run+"/history", run+"/messages"); err != nil || c.onWorker {
		return err
	}
	return s.keepExport(ctx, id, id+".json", cmp.Or(c.replayOn, firstModule))
}

func (s *saver) keepAnswers(ctx context.Context, paths ...string) error {
	for _, path := range paths {
		reply, err := s.take(ctx, get(path))
		if err != nil {
			return err
		}
		s.set.Answers = append(s.set.Answers, get(path).wanting(onlyStored(reply).(object)))
	}
	return nil
}

// onlyStored drops what tells of the server that answers, and not of what is stored.
func onlyStored(value any) any {
	switch value := value.(type) {
	case object:
		for _, name := range []string{"control_plane", "unpolled", "warning"} {
			delete(value, name)
		}
		for _, member := range value {
			onlyStored(member)
		}
	case []any:
		for _, item := range value {
			onlyStored(item)
		}
	}
	return value
}

// keepExport saves an export that replays on a module of the set. With none named it carries its own.
func (s *saver) keepExport(ctx context.Context, id, file, module string) error {
	status, export, err := s.send(ctx, get(fmt.Sprintf("/workflows/%s/history/export?module=%t", id, module == "")))
	if err != nil || status != http.StatusOK {
		return errors.Join(fmt.Errorf("export %s: status %d: %.500s", id, status, export), err)
	}
	s.set.Replays[module] = append(s.set.Replays[module], file)
	return os.WriteFile(filepath.Join(s.dir, exportsFolder, file), export, 0o600)
}

// saveSleeper stops the server while a short sleep lasts, so that it falls to the next to end it.
// If this machine was too slow for that, it tries a longer one.
func (s *saver) saveSleeper(ctx context.Context) error {
	s.set.Cases = append(s.set.Cases, ending{sleeperID, []step{ends(sleeperID, "first: woke")}})
	for length := time.Second; ; length *= 2 {
		began, begin := time.Now(), start(sleeperID, "sleep "+length.String())
		begin.Body.(object)["duplicate_policy"] = "terminate-existing"
		if _, err := s.take(ctx, begin, get("/workflows/"+sleeperID+"/history?wait_new_event=1&next_page_token=Mw==")); err != nil {
			return err
		}
		if err := s.server.Stop(); err != nil || time.Since(began) < length {
			return err
		}
		if err := s.restart(ctx); err != nil {
			return err
		}
	}
}
