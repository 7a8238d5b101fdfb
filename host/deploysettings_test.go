package host_test

import (
	"net/http"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

var withoutSettings = client.UpgradeOptions{Settings: &client.DeployOptions{DropSettings: true}}

// release ends a run of the type version, which returns its setting RELEASE.
func (n *node) release(w *client.Workflow) string {
	n.t.Helper()
	n.signal(w, "go", nil)
	return resultOf[string](n, w)
}

func (n *node) moduleText(module func() ([]byte, error)) string {
	n.t.Helper()
	wasm, err := module()
	n.check(err)
	return string(wasm)
}

func TestDeployKeepsItsSettingsUnlessToldToDropThem(t *testing.T) {
	n := newCluster(t).startHost()
	wasm := n.moduleText(guestModule)
	n.check(n.SetSecret(n.ctx, "token", []byte("x")))
	n.acceptedRaw(http.MethodPost, "/modules?env=RELEASE=one&secret=token&allow_http=127.0.0.1:1", wasm)
	n.deploy(guestModule, client.DeployOptions{})
	n.equal("after a deploy with none", n.release(n.start("version", nil)), "first one")

	n.refusedRaw(http.MethodPost, "/modules?env=RELEASE=two", wasm, "settings_would_be_dropped",
		"--allow-http 127.0.0.1:1, --secret token", "--drop-settings")
	n.equal("after a refusal", n.release(n.start("version", nil)), "first one")

	n.acceptedRaw(http.MethodPost, "/modules?env=RELEASE=two&env=MORE=&secret=token&allow_http=127.0.0.1:1", wasm)
	n.equal("after a change of value", n.release(n.start("version", nil)), "first two")

	_, reply := n.raw(http.MethodPost, "/modules?drop_settings=true", wasm)
	n.equal("dropped", reply["dropped"], []any{"allow-http 127.0.0.1:1", "env MORE", "env RELEASE", "secret token"})
	n.equal("after the drop", n.release(n.start("version", nil)), "first ")
}

func TestUpgradeTakesNoSettingAwayUnlessToldTo(t *testing.T) {
	s := newStage(t)
	s.acceptedRaw(http.MethodPost, "/modules?env=RELEASE=one&allow_http=127.0.0.1", s.moduleText(guestModule))
	kept, stripped := s.start("version", nil, client.ID("kept")), s.start("version", nil, client.ID("stripped"))
	const path, dropped = "/workflows/stripped/upgrade", "settings_would_be_dropped"
	module := `{"module":"` + s.edition(2) + `"`
	s.refusedRaw(http.MethodPost, path, module+`,"settings":{"allow_http":["127.0.0.1"]}}`, dropped, "--env RELEASE")
	s.upgrade(kept, s.edition(2), plainly, client.OutcomeUpgraded)

	s.acceptedRaw(http.MethodPost, "/modules?drop_settings=true", string(s.editionBytes(2)))
	s.refusedRaw(http.MethodPost, path, module+`}`, dropped, "--env RELEASE", "--drop-settings")
	s.refusedRaw(http.MethodPost, path, module+`,"dry_run":true}`, dropped)
	s.acceptedRaw(http.MethodPost, path, module+`,"drop_settings":true}`)
	s.equal("results", []string{s.release(kept), s.release(stripped)}, []string{"first one", "first "})
}
