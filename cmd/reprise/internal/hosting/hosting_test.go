package hosting

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for address, loopback := range map[string]bool{
		"127.0.0.1:0": true, "[::1]:7420": true, ":7420": false, "": false, "0.0.0.0:7420": false, "[::]:7420": false, "192.0.2.1:7420": false,
	} {
		s := Settings{Data: t.TempDir()}
		if _, err := listenAddress(t.Context(), address, &s); (err == nil) != loopback {
			t.Errorf("%q without a token: got %v", address, err)
		}
		s.Token = "sesame"
		if _, err := listenAddress(t.Context(), address, &s); err != nil || s.RequireToken == loopback {
			t.Errorf("%q with a token: got %v", address, err)
		}
	}
}

func TestHostsThatStartTogetherGetOneKey(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "key")
	keys := make([][]byte, 16)
	var hosts sync.WaitGroup
	for i := range keys {
		hosts.Go(func() {
			var err error
			if keys[i], err = loadSecretKey(path); err != nil {
				t.Error(err)
			}
		})
	}
	hosts.Wait()
	// This is a host that found no key, and was slow to make its own.
	if err := createSecretKey(path); err != nil {
		t.Fatal(err)
	}
	stored, _ := loadSecretKey(path)
	for _, key := range keys {
		if len(key) != 32 || !bytes.Equal(key, stored) {
			t.Fatalf("a host got the key %x, and the file holds %x", key, stored)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
	if info, err := os.Stat(path); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
		t.Errorf("the key's file is %v, %v", info, err)
	}
}

func TestKeyFileIsReadAndNeverReplaced(t *testing.T) {
	path, key := filepath.Join(t.TempDir(), "key"), strings.Repeat("k", 32)
	for content, valid := range map[string]bool{key: true, strings.Repeat("6b", 32) + "\r\n": true, "": false, "6b6b": false} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := loadSecretKey(path); (err == nil) != valid || (valid && string(got) != key) {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}
