package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/worker"
)

type server struct {
	client *client.Client
	dir    string
}

// withServer calls use while a server runs on a new store, with a worker.
func withServer(ctx context.Context, reprise string, use func(*server) error) (err error) {
	s := &server{}
	if s.dir, err = os.MkdirTemp("", "reprise-corpus-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	serve := exec.Command(reprise, "serve", "--listen", "127.0.0.1:0", "--data", s.dir)
	// A variable could point it at a real store.
	serve.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPRISE_") })
	log, err := serve.StderrPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return err
	}
	defer func() {
		_ = serve.Process.Kill()
		_ = serve.Wait()
	}()
	address, err := listenAddress(log)
	if err != nil {
		return err
	}
	if s.client, err = client.New(client.Config{Server: address}); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	var working sync.WaitGroup
	var workerErr error
	working.Go(func() { workerErr = newWorker(address).Run(ctx) })
	err = use(s)
	stop()
	working.Wait()
	return errors.Join(err, workerErr)
}

func listenAddress(log io.Reader) (string, error) {
	var said string
	for lines := bufio.NewScanner(log); lines.Scan(); said += "\n" + lines.Text() {
		if _, address, ok := strings.Cut(lines.Text(), "listening addr="); ok {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return address, nil
		}
	}
	return "", errors.New("the server ended before it listened" + said)
}

// avroValues has each kind of Avro value, and those that JSON can spell in several ways.
const avroValues = `{"z":null,"bool":true,"long":[-9223372036854775808,9007199254740993],"double":[7.0,-0.0,0.1,1e21,1e-7],
	"text":"<é😀>\u2028\u0000\n\"","bytes":{"$type":"bytes","base64":"AP8="},"escaped":{"$$type":"bytes","base64":"AP8="},"empty":[[],{}]}`

func newWorker(address string) *worker.Worker {
	w := worker.New(worker.Config{Server: address, Queue: "corpus", ID: "corpus", Logger: slog.New(slog.DiscardHandler)})
	worker.Activity(w, "values", func(ctx context.Context, _ string) (json.RawMessage, error) {
		if worker.Attempt(ctx) == 1 {
			return nil, errors.New("not yet")
		}
		return json.RawMessage(avroValues), nil
	})
	worker.Activity(w, "decline", func(context.Context, string) (any, error) {
		return nil, &worker.Error{Type: "declined", Message: "the card was declined", NonRetryable: true, Details: json.RawMessage(avroValues)}
	})
	var failed atomic.Bool
	worker.Activity(w, "fail-once", func(context.Context, string) (string, error) {
		if !failed.Swap(true) {
			return "", errors.New("not yet")
		}
		return "mended", nil
	})
	return w
}
