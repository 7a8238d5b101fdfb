package catalog

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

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
	c.runtime = must(sandbox.New(t.Context(), sandbox.Config{}))(t)
	t.Cleanup(func() { expect(t, c.runtime.Close(context.Background()), nil) })
	return site{c, t}
}

// otherHost has the same store, and nothing cached.
func (s site) otherHost() site { return site{New(s.store, s.runtime, s.limits, nil), s.t} }

// module has workflow types, given as the items of a list.
func (s site) module(types string) []byte {
	return scripted(s.t, "describe|complete||{'workflows':["+types+"],'activities':[]}\n")
}

func (s site) deploy(types string, given Settings) (Deployed, error) {
	return s.Deploy(s.t.Context(), ns, s.module(types), given, false, 1)
}

func (s site) deployed(workflowType string) *Deployment {
	routes := must(s.ReadRoutes(s.t.Context(), ns))(s.t)
	return must(s.Deployment(s.t.Context(), ns, routes.Types[workflowType].Deployment))(s.t)
}

func release(value string, allowHTTP ...string) Settings {
	return Settings{Env: map[string]string{"RELEASE": value}, AllowHTTP: allowHTTP}
}

func TestDeployMovesOnlyTheTypesOfItsModule(t *testing.T) {
	s := newSite(t)
	first, second := must(s.deploy("'a','b'", Settings{}))(t), must(s.deploy("'b'", Settings{}))(t)
	equal(t, "modules", []string{s.deployed("a").Module, s.deployed("b").Module}, []string{first.Hash, second.Hash})
	must(s.otherHost().NewInstance(t.Context(), ns, first.Hash))(t).Close()
	equal(t, "modules of another namespace", must(s.Modules(t.Context(), "other"))(t), nil)
}

func TestCachedRoutesFailTheirCheckAfterAnotherHostsDeploy(t *testing.T) {
	ctx, s := t.Context(), newSite(t)
	guard := func() store.Outcome {
		checks := []store.RecordCheck{must(s.CachedRoutes(ctx, ns))(t).Check()}
		return must(s.store.ApplyOne(ctx, store.Change{Namespace: ns, Checks: checks}))(t)
	}
	equal(t, "before", guard(), store.Applied)
	must(s.otherHost().deploy("'a'", Settings{}))(t)
	equal(t, "after", guard(), store.RecordConflict)
	s.ForgetRoutes(ns)
	equal(t, "once read again", guard(), store.Applied)
}

func TestRefusedDeployStoresNothing(t *testing.T) {
	s := newSite(t)
	refused(t, errOf(s.Deploy(t.Context(), ns, []byte("package main"), Settings{}, false, 1)), problem.InvalidModule)
	refused(t, errOf(s.deploy("", Settings{})), problem.InvalidModule, "no workflow")
	refused(t, errOf(s.deploy("'a'", Settings{Secrets: []string{"token"}})), problem.SecretNotFound)
	for _, allowed := range []string{"", "https://a.test", "a.test/path", "*.test", "a.test:99999", "::1"} {
		refused(t, errOf(s.deploy("'a'", release("one", allowed))), problem.Invalid, "HOST:PORT")
	}
	equal(t, "records", len(must(s.store.Records(t.Context(), store.RecordQuery{Namespace: ns}))(t)), 0)
}

func TestDeployDropsASettingOnlyIfToldTo(t *testing.T) {
	s, settings := newSite(t), release("one", "a.test:1")
	names := []string{"allow-http a.test:1", "env RELEASE"}
	must(s.deploy("'a'", settings))(t)
	equal(t, "kept", must(s.deploy("'a'", Settings{}))(t).Kept, names)
	refused(t, errOf(s.deploy("'a'", release("two"))), problem.SettingsDropped, "--allow-http a.test:1")
	equal(t, "settings", s.deployed("a").Settings, settings)
	equal(t, "dropped", must(s.Deploy(t.Context(), ns, s.module("'a'"), Settings{}, true, 1))(t).Dropped, names)
	equal(t, "settings", s.deployed("a").Settings, Settings{})
}

func TestDeployWithNoSettingsIsRefusedIfItsTypesHadDifferentOnes(t *testing.T) {
	s := newSite(t)
	must(s.deploy("'a','b'", release("one", "a.test:1", "a.test:2")))(t)
	must(s.deploy("'b'", release("one", "a.test:2", "a.test:1")))(t)
	must(s.deploy("'a','b'", Settings{}))(t)
	must(s.deploy("'b'", release("two", "a.test:1", "a.test:2")))(t)
	refused(t, errOf(s.deploy("'a','b'", Settings{})), problem.SettingsDiffer, `"b"`)
}

func TestUpgradeGetsTheSettingsGivenOrDeployedOrItsOwn(t *testing.T) {
	s := newSite(t)
	must(s.deploy("'a'", release("own")))(t)
	own, next := s.deployed("a").ID, must(s.Store(t.Context(), ns, s.module("'a','b'"), 1))(t).Hash
	successor := func(given *Settings, drop bool) (*Deployment, error) {
		return s.Successor(t.Context(), ns, "a", own, next, given, drop)
	}
	equal(t, "of a stored module", must(successor(nil, false))(t).Settings, release("own"))
	equal(t, "dropped", must(successor(nil, true))(t).Settings, Settings{})
	refused(t, errOf(successor(&Settings{}, false)), problem.SettingsDropped, "--env RELEASE")
	must(s.deploy("'a','b'", release("deployed")))(t)
	equal(t, "of a deployed module", must(successor(nil, false))(t).Settings, release("deployed"))
	equal(t, "given", must(successor(new(release("given")), false))(t).Settings, release("given"))
}

func TestDamagedModuleIsFoundAndMendedByADeploy(t *testing.T) {
	ctx, s := t.Context(), newSite(t)
	findings := func() (count int) {
		expect(t, s.Verify(ctx, ns, func(string) { count++ }), nil)
		return count
	}
	part := store.RecordKey{Kind: rows.KindModulePart, Key: must(s.deploy("'a'", Settings{}))(t).Hash + "/000000"}
	must(s.store.Write(ctx, ns, rows.Put(part, store.Any, []byte("damaged"))))(t)
	equal(t, "findings", findings(), 1)
	must(s.deploy("'a'", Settings{}))(t)
	equal(t, "findings after a deploy", findings(), 0)
}

func TestModuleIsRemovedOnlyAfterAnHourWithoutUse(t *testing.T) {
	ctx, s := t.Context(), newSite(t)
	keep := func() { must(s.Store(ctx, ns, s.module("'a'"), 1))(t) }
	leftAt := func(minutes int64) int {
		none := func() (map[string]bool, error) { return nil, nil }
		expect(t, s.RemoveUnusedModules(ctx, ns, minutes*time.Minute.Microseconds(), time.Second, none), nil)
		return len(must(s.Modules(ctx, ns))(t))
	}
	keep()
	equal(t, "modules", []int{leftAt(1), leftAt(60)}, []int{1, 1})
	keep()
	equal(t, "modules once it is stored again", []int{leftAt(61), leftAt(120), leftAt(121)}, []int{1, 1, 0})
}

func TestSettingsAllowOnlyTheirHostsAndPorts(t *testing.T) {
	s := Settings{AllowHTTP: []string{"Any.test", "tls.test:443", "[::1]:8080"}}
	for target, want := range map[string]bool{
		"http://any.test:81/x": true, "ftp://any.test": false, "http://sub.any.test": false,
		"https://tls.test": true, "http://tls.test": false, "http://[::1]:8080": true, "http://[::1]": false,
	} {
		equal(t, target, s.Allows(must(url.Parse(target))(t)), want)
	}
}

func TestSecretIsSealedAndOpensOnlyInItsOwnPlace(t *testing.T) {
	ctx, c := t.Context(), newStore(t)(1)
	expect(t, c.SetSecret(ctx, ns, "a", []byte("plain text")), nil)
	equal(t, "value", string(must(c.Secret(ctx, ns, "a"))(t)), "plain text")
	sealed := must(c.secretRecord(ctx, ns, "a"))(t).Data
	equal(t, "whether the store can read it", bytes.Contains(sealed, []byte("plain text")), false)
	for namespace, name := range map[string]string{ns: "b", "other": "a"} {
		refused(t, errOf(c.Secret(ctx, namespace, name)), problem.SecretNotFound)
		key := store.RecordKey{Kind: rows.KindSecret, Key: name}
		must(c.store.Write(ctx, namespace, rows.Put(key, store.Absent, sealed)))(t)
		refused(t, errOf(c.Secret(ctx, namespace, name)), problem.SecretUnreadable)
	}
}

func TestTakenNamespaceIsRefusedUnlessTheRequestIsARepeat(t *testing.T) {
	c := newStore(t)(0)
	create := func(name, request string) error {
		return errOf(c.CreateNamespace(t.Context(), Namespace{Name: name, Request: request}))
	}
	expect(t, errors.Join(create("shop", "a"), create("shop", "a"), create("plain", "")), nil)
	for name, request := range map[string]string{"shop": "b", "plain": "", ns: "a"} {
		refused(t, create(name, request), problem.NamespaceExists)
	}
	refused(t, create("Not/valid", ""), problem.Invalid)
}

func TestNamespaceThatIsBeingDeletedIsSoonGoneOnEveryHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, open := t.Context(), newStore(t)
		here, there := open(0), open(0)
		must(here.CreateNamespace(ctx, Namespace{Name: "shop"}))(t)
		expect(t, errors.Join(here.RequireNamespace(ctx, "shop"), there.RequireNamespace(ctx, "shop")), nil)
		must(here.EditNamespace(ctx, "shop", func(n *Namespace) error { n.Deleting = true; return nil }))(t)
		refused(t, here.RequireNamespace(ctx, "shop"), problem.NamespaceNotFound)
		<-time.After(recent.Lifetime)
		refused(t, there.RequireNamespace(ctx, "shop"), problem.NamespaceNotFound)
	})
}
