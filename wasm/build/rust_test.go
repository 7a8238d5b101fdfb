package build

import (
	"bytes"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/wasm/abi"
)

func TestRustKeepsTheUsersFlagsWhereverCargoFindsThem(t *testing.T) {
	testtools.Need(t, testtools.Rust)
	const source = "#[cfg(mine)] #[no_mangle] fn " + abi.EventExport + "() -> *const u8 { outside::at() }"
	for _, table := range []string{"build", "target.wasm32-unknown-unknown", `target.'cfg(target_family = "wasm")'`} {
		outside := writeFiles(t, t.TempDir(), map[string]string{
			"Cargo.toml": "[package]\nname = 'outside'\nedition = '2021'\n",
			"src/lib.rs": "pub fn at() -> *const u8 { file!().as_ptr() }",
		})
		dir := writeFiles(t, t.TempDir(), map[string]string{
			".cargo/config.toml": "[" + table + "]\nrustflags = ['--cfg', 'mine']\n",
			"Cargo.toml":         "package.name = 'p'\ndependencies.outside.path = '" + outside + "'\n",
			"src/lib.rs":         source,
		})
		module, err := Module(t.Context(), dir, Options{})
		if err != nil || bytes.Contains(module, []byte(outside)) {
			t.Errorf("with flags under [%s], the module names its folder, or: %v", table, err)
		}
	}
}
