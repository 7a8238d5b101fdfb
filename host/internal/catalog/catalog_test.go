package catalog

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

const ns = DefaultNamespace

// site is a catalog that has a sandbox.
type site struct {
	*Catalog
	t *testing.T
}

func newSite(t *testing.T) site {
	c := newStore(t)(1)
	c.runtime = expect.Must(sandbox.New(t.Context(), sandbox.Config{}))(t)
	t.Cleanup(func() { expectError(t, c.runtime.Close(context.Background()), nil) })
	return site{c, t}
}

// otherHost has the same store, and nothing cached.
func (s site) otherHost() site { return site{New(s.store, s.runtime, s.limits, nil), s.t} }

// module has workflow types, given as the items of a list.
func (s site) module(types string) []byte {
	return expect.Scripted(s.t, "describe|complete||{'workflows':["+types+"],'activities':[]}\n")
}

func (s site) deploy(types string, given Settings) (Deployed, error) {
	return s.Deploy(s.t.Context(), ns, s.module(types), given, false, 1)
}

func (s site) deployed(workflowType string) *Deployment {
	routes := expect.Must(s.ReadRoutes(s.t.Context(), ns))(s.t)
	return expect.Must(s.Deployment(s.t.Context(), ns, routes.Types[workflowType].Deployment))(s.t)
}

func release(value string, allowHTTP ...string) Settings {
	return Settings{Env: map[string]string{"RELEASE": value}, AllowHTTP: allowHTTP}
}

func TestDeployMovesOnlyTheTypesOfItsModule(t *testing.T) {
	s := newSite(t)
	first, second := expect.Must(s.deploy("'a','b'", Settings{}))(t), expect.Must(s.deploy("'b'", Settings{}))(t)
	expect.Equal(t, "modules", []string{s.deployed("a").Module, s.deployed("b").Module}, []string{first.Hash, second.Hash})
	expect.Must(s.otherHost().NewInstance(t.Context(), ns, first.Hash))(t).Close()
	expect.Equal(t, "modules of another namespace", expect.Must(s.Modules(t.Context(), "other"))(t), nil)
}

func TestCachedRoutesFailTheirCheckAfterAnotherHostsDeploy(t *testing.T) {
	ctx, s := t.Context(), newSite(t)
	guard := func() store.Outcome {
		checks := []store.RecordCheck{expect.Must(s.CachedRoutes(ctx, ns))(t).Check()}
		return expect.Must(s.store.ApplyOne(ctx, store.Change{Namespace: ns, Checks: checks}))(t)
	}
	expect.Equal(t, "before", guard(), store.Applied)
	expect.Must(s.otherHost().deploy("'a'", Settings{}))(t)
	expect.Equal(t, "after", guard(), store.RecordConflict)
	s.ForgetRoutes(ns)
	expect.Equal(t, "once read again", guard(), store.Applied)
}

func TestRefusedDeployStoresNothing(t *testing.T) {
	s := newSite(t)
	expect.Refused(t, expect.ErrOf(s.Deploy(t.Context(), ns, []byte("package main"), Settings{}, false, 1)), problem.InvalidModule)
	expect.Refused(t, expect.ErrOf(s.deploy("", Settings{})), problem.InvalidModule, "no workflow")
	expect.Refused(t, expect.ErrOf(s.deploy("'a'", Settings{Secrets: []string{"token"}})), problem.SecretNotFound)
	for _, allowed := range []string{"", "https://a.test", "a.test/path", "a*.test", "a.test:99999", "::1"} {
		expect.Refused(t, expect.ErrOf(s.deploy("'a'", release("one", allowed))), problem.Invalid, "HOST:PORT")
	}
	expect.Equal(t, "records", len(expect.Must(s.store.Records(t.Context(), store.RecordQuery{Namespace: ns}))(t)), 0)
}

func TestDeployDropsASettingOnlyIfToldTo(t *testing.T) {
	s, settings := newSite(t), release("one", "a.test:1")
	names := []string{"allow-http a.test:1", "env RELEASE"}
	expect.Must(s.deploy("'a'", settings))(t)
	expect.Equal(t, "kept", expect.Must(s.deploy("'a'", Settings{}))(t).Kept, names)
	expect.Refused(t, expect.ErrOf(s.deploy("'a'", release("two"))), problem.SettingsDropped, "--allow-http a.test:1")
	expect.Equal(t, "settings", s.deployed("a").Settings, settings)
	expect.Equal(t, "dropped", expect.Must(s.Deploy(t.Context(), ns, s.module("'a'"), Settings{}, true, 1))(t).Dropped, names)
	expect.Equal(t, "settings", s.deployed("a").Settings, Settings{})
}

func TestDeployWithNoSettingsIsRefusedIfItsTypesHadDifferentOnes(t *testing.T) {
	s := newSite(t)
	expect.Must(s.deploy("'a','b'", release("one", "a.test:1", "a.test:2")))(t)
	expect.Must(s.deploy("'b'", release("one", "a.test:2", "a.test:1")))(t)
	expect.Must(s.deploy("'a','b'", Settings{}))(t)
	expect.Must(s.deploy("'b'", release("two", "a.test:1", "a.test:2")))(t)
	expect.Refused(t, expect.ErrOf(s.deploy("'a','b'", Settings{})), problem.SettingsDiffer, `"b"`)
}

func TestUpgradeGetsTheSettingsGivenOrDeployedOrItsOwn(t *testing.T) {
	s := newSite(t)
	expect.Must(s.deploy("'a'", release("own")))(t)
	own, next := s.deployed("a").ID, expect.Must(s.Store(t.Context(), ns, s.module("'a','b'"), 1))(t).Hash
	successor := func(given *Settings, drop bool) (*Deployment, error) {
		return s.Successor(t.Context(), ns, "a", own, next, given, drop)
	}
	expect.Equal(t, "of a stored module", expect.Must(successor(nil, false))(t).Settings, release("own"))
	expect.Equal(t, "dropped", expect.Must(successor(nil, true))(t).Settings, Settings{})
	expect.Refused(t, expect.ErrOf(successor(&Settings{}, false)), problem.SettingsDropped, "--env RELEASE")
	expect.Must(s.deploy("'a','b'", release("deployed")))(t)
	expect.Equal(t, "of a deployed module", expect.Must(successor(nil, false))(t).Settings, release("deployed"))
	expect.Equal(t, "given", expect.Must(successor(new(release("given")), false))(t).Settings, release("given"))
}

func TestExportsInQuickSuccessionPackTheirModuleOnce(t *testing.T) {
	s := newSite(t)
	hash := expect.Must(s.deploy("'a'", Settings{}))(t).Hash
	synctest.Test(t, func(t *testing.T) {
		first, second := expect.Must(s.ModuleForExport(t.Context(), ns, hash))(t), expect.Must(s.ModuleForExport(t.Context(), ns, hash))(t)
		expect.Equal(t, "whether the second has the first's bytes", &first[0] == &second[0], true)
		_, err := s.ModuleForExport(t.Context(), "other", hash)
		expect.Equal(t, "whether another namespace is refused it", err != nil, true)
	})
}

func TestDamagedModuleIsFoundAndMendedByADeploy(t *testing.T) {
	ctx, s := t.Context(), newSite(t)
	findings := func() (count int) {
		expectError(t, s.Verify(ctx, ns, func(string) { count++ }), nil)
		return count
	}
	part := store.RecordKey{Kind: rows.KindModulePart, Key: expect.Must(s.deploy("'a'", Settings{}))(t).Hash + "/000000"}
	expect.Must(s.store.Write(ctx, ns, rows.Put(part, store.Any, []byte("damaged"))))(t)
	expect.Equal(t, "findings", findings(), 1)
	expect.Must(s.deploy("'a'", Settings{}))(t)
	expect.Equal(t, "findings after a deploy", findings(), 0)
}

func TestModuleIsRemovedOnlyAfterAnHourWithoutUse(t *testing.T) {
	ctx, s := t.Context(), newSite(t)
	keep := func() { expect.Must(s.Store(ctx, ns, s.module("'a'"), 1))(t) }
	leftAt := func(minutes int64) int {
		none := func() (map[string]bool, error) { return nil, nil }
		expectError(t, s.RemoveUnusedModules(ctx, ns, minutes*time.Minute.Microseconds(), time.Second, none), nil)
		return len(expect.Must(s.Modules(ctx, ns))(t))
	}
	keep()
	expect.Equal(t, "modules", []int{leftAt(1), leftAt(60)}, []int{1, 1})
	keep()
	expect.Equal(t, "modules once it is stored again", []int{leftAt(61), leftAt(120), leftAt(121)}, []int{1, 1, 0})
}

func TestSecretIsSealedAndOpensOnlyInItsOwnPlace(t *testing.T) {
	ctx, c := t.Context(), newStore(t)(1)
	expectError(t, c.SetSecret(ctx, ns, "a", []byte("plain text")), nil)
	expect.Equal(t, "value", string(expect.Must(c.Secret(ctx, ns, "a"))(t)), "plain text")
	sealed := expect.Must(c.secretRecord(ctx, ns, "a"))(t).Data
	expect.Equal(t, "whether the store can read it", bytes.Contains(sealed, []byte("plain text")), false)
	for namespace, name := range map[string]string{ns: "b", "other": "a"} {
		expect.Refused(t, expect.ErrOf(c.Secret(ctx, namespace, name)), problem.SecretNotFound)
		key := store.RecordKey{Kind: rows.KindSecret, Key: name}
		expect.Must(c.store.Write(ctx, namespace, rows.Put(key, store.Absent, sealed)))(t)
		expect.Refused(t, expect.ErrOf(c.Secret(ctx, namespace, name)), problem.SecretUnreadable)
	}
}

func TestTakenNamespaceIsRefusedUnlessTheRequestIsARepeat(t *testing.T) {
	c := newStore(t)(0)
	create := func(name, request string) error {
		return expect.ErrOf(c.CreateNamespace(t.Context(), Namespace{Name: name, Request: request}))
	}
	expectError(t, errors.Join(create("shop", "a"), create("shop", "a"), create("plain", "")), nil)
	for name, request := range map[string]string{"shop": "b", "plain": "", ns: "a"} {
		expect.Refused(t, create(name, request), problem.NamespaceExists)
	}
	expect.Refused(t, create("Not/valid", ""), problem.Invalid)
}

func TestNamespaceThatIsBeingDeletedIsSoonGoneOnEveryHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, open := t.Context(), newStore(t)
		here, there := open(0), open(0)
		expect.Must(here.CreateNamespace(ctx, Namespace{Name: "shop"}))(t)
		expectError(t, errors.Join(here.RequireNamespace(ctx, "shop"), there.RequireNamespace(ctx, "shop")), nil)
		expect.Must(here.EditNamespace(ctx, "shop", func(n *Namespace) error { n.Deleting = true; return nil }))(t)
		expect.Refused(t, here.RequireNamespace(ctx, "shop"), problem.NamespaceNotFound)
		<-time.After(recent.Lifetime)
		expect.Refused(t, there.RequireNamespace(ctx, "shop"), problem.NamespaceNotFound)
	})
}
