package host_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

const marker = "CardNumber4111"

var (
	oldKey = bytes.Repeat([]byte{7}, host.SecretKeyBytes)
	newKey = bytes.Repeat([]byte{8}, host.SecretKeyBytes)
)

func encrypt(c *host.Config) { c.Encrypt = true }

// sendMarker sends it through every kind of input, and leaves the run "w" open.
func (s *stage) sendMarker() {
	s.check(s.SetSecret(s.ctx, "token", []byte(marker)))
	s.deploy(guestModule, client.DeployOptions{AllowHTTP: []string{"127.0.0.1"}, Env: map[string]string{"A": marker}, Secrets: []string{"token"}})
	script := strings.ReplaceAll("work M emit=M; send peer in M; publish out M; child kid { note M }; go { work M fails=1 pause=1h }; serve", "M", marker)
	w := s.start("script", script, client.ID("w"), client.Memo(map[string]string{"m": marker}))
	s.update(w, "note "+marker)
	s.do(w, "repeat 12 { work "+marker+" }")
	s.send(w, "in", marker, client.Metadata(map[string]string{"m": marker}), client.Key(marker), client.CorrelationID(marker))
	s.check(s.run("ended", "serve").Terminate(s.ctx, marker))
	_, err := s.CreateSchedule(s.ctx, "s", client.ScheduleSettings{
		Spec: &client.ScheduleSpec{Intervals: []client.Interval{{Every: "8760h"}}}, Action: &client.ScheduleAction{Type: "script", Input: []byte(`["` + marker + `"]`)},
	})
	s.check(err)
	_, err = s.CreateNamespace(s.ctx, "other", client.NamespaceSettings{Description: new(marker)})
	s.check(err)
	s.until("there is a snapshot", func() bool { return len(s.records(rows.KindSnapshot)) > 0 })
	s.settle()
}

// exposed lists the rows that have the marker, or that could hide it in another encoding because they are not sealed.
func (s *stage) exposed() (found []string) {
	for _, row := range s.savedRows() {
		text := fmt.Sprintf("%.300v", fmt.Sprint(row.Change, row.Workflow))
		var data []byte
		switch {
		case row.Workflow != nil:
			data = row.Workflow.Data
		case row.Runs != nil:
			data = row.Runs[0].Data
		case row.Events != nil:
			data = row.Events[0].Data
		case row.Messages != nil:
			data = row.Messages[0].Data
		case row.Tasks != nil:
			data = row.Tasks[0].Data
		default:
			data = row.Records[0].Data
		}
		ownSeal := row.Records != nil && slices.Contains([]string{rows.KindFormat, rows.KindSecretKey, rows.KindSecret}, row.Records[0].Kind)
		if text += string(data); strings.Contains(text, marker) || strings.Contains(text, base64.RawStdEncoding.EncodeToString([]byte(marker))[:16]) ||
			(!ownSeal && !bytes.HasPrefix(data, []byte{0xE2})) {
			found = append(found, fmt.Sprintf("%.200q", text))
		}
	}
	return found
}

func (s *stage) untilRewritten() {
	s.until("all rows are rewritten", func() bool { return strings.Contains(s.log.String(), "rows have been rewritten") })
}

func (s *stage) checkStillWorks(c host.Config) {
	s.equal("an update", s.update(s.Workflow("w"), "receive in; work x secret=token"), marker+" "+marker)
	c.Store = s.store
	c.SetRuntime(sharedRuntime)
	_, err := host.Verify(s.ctx, c, host.VerifyOptions{}, func(f host.Flaw) { s.t.Error(f) })
	s.check(err)
}

func TestEncryptionLeavesNoValueInANewStore(t *testing.T) {
	s := newStage(t, oftenSnapshot, encrypt)
	s.sendMarker()
	s.equal("rows that show values", s.exposed(), []string(nil))

	for _, key := range [][]byte{nil, newKey} {
		_, err := host.New(s.ctx, host.Config{Store: s.store, Broker: s.broker, SecretKey: key})
		s.equal(fmt.Sprint("a host without the key is refused, with ", err), errors.Is(err, host.ErrEncrypted), true)
	}
	_, err := host.ResetSecrets(s.ctx, s.store)
	s.contains(fmt.Sprint(err), "encrypted")
}

func TestEncryptionSealsAUsedStoreAndItsKeyCanBeRotated(t *testing.T) {
	var ring atomic.Pointer[[][]byte]
	ring.Store(&[][]byte{oldKey})
	keys := func() [][]byte { return *ring.Load() }
	s := newStage(t, oftenSnapshot, func(c *host.Config) { c.SecretKeys = keys })
	s.sendMarker()
	s.equal("without encryption, rows show values", len(s.exposed()) > 20, true)

	// The first host goes on without the setting.
	sealing := &stage{node: s.startHost(encrypt)}
	sealing.untilRewritten()
	s.update(s.Workflow("w"), "note "+marker)
	s.equal("rows that show values", s.exposed(), []string(nil))

	rotation := host.Config{Store: s.store, SecretKey: oldKey, SecretKeys: keys}
	s.equal("there is no new key", errors.Is(host.RotateKey(s.ctx, rotation, nil), host.ErrNoNewKey), true)
	ring.Store(&[][]byte{oldKey, newKey})
	rotation.SecretKey = newKey
	s.check(host.RotateKey(s.ctx, rotation, func(host.Rewritten) {}))
	s.update(s.Workflow("w"), "note after")
	status, reply := sealing.raw("GET", "/workflows/w", "")
	s.equal(fmt.Sprint("a host that lacks the new key answers ", reply), status, 503)
	sealing.stop()

	ring.Store(&[][]byte{newKey})
	s.restart(func(c *host.Config) { c.SecretKey = newKey })
	s.checkStillWorks(host.Config{SecretKey: newKey})
	s.equal("rows that show values", s.exposed(), []string(nil))
}

func TestAStoreOfTheFirstFormatSwitchesOnlyAtItsUpgrade(t *testing.T) {
	s := newStage(t, oftenSnapshot, withoutChecksums)
	s.sendMarker()
	isBare := func(row savedRow) bool { return row.Workflow != nil && row.Workflow.Data[0] == '{' }
	s.equal("rows are bare", slices.ContainsFunc(s.savedRows(), isBare), true)
	s.contains(s.log.String(), "reprise store upgrade")
	_, err := host.New(s.ctx, host.Config{Store: s.store, Broker: s.broker, SecretKey: oldKey, Encrypt: true})
	s.equal(fmt.Sprint("encryption is refused, with ", err), errors.Is(err, envelope.ErrNotUpgraded), true)

	upgrade := func() error { return host.UpgradeStore(s.ctx, host.Config{Store: s.store}, func(host.Rewritten) {}) }
	s.contains(fmt.Sprint(upgrade()), "still lets older hosts in")
	setSchemaVersion(s.store, 2)
	s.check(upgrade())
	s.equal("rows are bare", slices.ContainsFunc(s.savedRows(), isBare), false)
	s.checkStillWorks(host.Config{SecretKey: oldKey})

	// A row without its envelope no longer passes for an older one.
	s.stop()
	for _, row := range s.savedRows() {
		if row.Runs != nil && row.owner == "ended" {
			row.Runs[0].Data = row.Runs[0].Data[5:]
			_, err = rows.Store{Store: s.store}.ApplyOne(s.ctx, row.Change)
			s.check(err)
		}
	}
	_, flaws, err := verify(s.ctx, s.store, host.VerifyOptions{NoReplay: true})
	s.check(err)
	s.contains(flaws, "ended: the row of run", "is damaged")
}

func TestARotationBeforeTheFirstSecretReachesRunningHosts(t *testing.T) {
	both := func() [][]byte { return [][]byte{oldKey, newKey} }
	s := newStage(t, func(c *host.Config) { c.SecretKeys = both })
	s.check(host.RotateKey(s.ctx, host.Config{Store: s.store, SecretKey: newKey, SecretKeys: both}, func(host.Rewritten) {}))
	s.check(s.SetSecret(s.ctx, "token", []byte(marker)))
	s.checkOpensWith(newKey)
}

// The first release stored no check of its key.
func TestAKeyCanBeAddedToAStoreThatHasSecretsAndNoCheck(t *testing.T) {
	s := newStage(t)
	s.check(s.SetSecret(s.ctx, "token", []byte(marker)))
	s.stop()
	_, err := rows.Store{Store: s.store}.Write(s.ctx, "default", rows.Delete(store.RecordKey{Kind: rows.KindSecretKey, Key: "check"}))
	s.check(err)
	rotation := host.Config{Store: s.store, SecretKey: newKey, SecretKeys: func() [][]byte { return [][]byte{oldKey, newKey} }}
	s.check(host.RotateKey(s.ctx, rotation, func(host.Rewritten) {}))
	s.checkOpensWith(newKey)
}

func (s *stage) checkOpensWith(key []byte) {
	s.restart(func(c *host.Config) { c.SecretKey, c.SecretKeys = key, nil })
	c := host.Config{Store: s.store, SecretKey: key}
	c.SetRuntime(sharedRuntime)
	_, err := host.Verify(s.ctx, c, host.VerifyOptions{NoReplay: true}, func(f host.Flaw) { s.t.Error(f) })
	s.check(err)
}

// A host that has the new key writes such a check in place of a damaged one.
func TestRowsAreRotatedEvenIfTheCheckHasTheNewKey(t *testing.T) {
	s := newStage(t, encrypt)
	s.stop()
	_, err := rows.Store{Store: envelope.Wrap(s.store, envelope.Options{})}.Write(s.ctx, "default", catalog.KeyChange(newKey))
	s.check(err)
	rotation := host.Config{Store: s.store, SecretKey: newKey, SecretKeys: func() [][]byte { return [][]byte{oldKey, newKey} }}
	s.check(host.RotateKey(s.ctx, rotation, func(host.Rewritten) {}))
	s.checkOpensWith(newKey)
}
