// A third-party plugin for the end-to-end tests. Its file's name says which kind it is.
// A store's URL is SCHEME:PATH, and the scheme may name a quirk.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

func main() {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "reprise-broker-") {
		rpc.ServeBroker(memory.Open)
	}
	rpc.ServeStore(open)
}

// lock is kept so that the collector does not close it.
var lock *os.File

func open(ctx context.Context, url string) (_ store.Store, err error) {
	quirk, path, _ := strings.Cut(url, ":")
	if why, err := os.ReadFile(path + ".down"); err == nil {
		return nil, fmt.Errorf("%w: %s", store.ErrUnavailable, why)
	}
	if quirk == "locking" {
		if lock, err = os.Create(path + ".lock"); err != nil {
			return nil, err
		}
		if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
			return nil, errors.New("the file is locked")
		}
	}
	if quirk == "file" {
		slog.Info("opened", "pid", os.Getpid())
	}
	s, err := sqlite.Open(ctx, "sqlite:"+path)
	return quirky{s, quirk}, err
}

type quirky struct {
	store.Store
	quirk string
}

func (q quirky) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	for i, c := range changes {
		switch {
		case q.quirk == "fenceless":
			changes[i].Fence = nil
		case q.quirk == "stalling" && len(c.Events) > 0:
			slog.Info("stalling")
			<-ctx.Done()
			return nil, ctx.Err()
		}
	}
	return q.Store.Commit(ctx, changes)
}
