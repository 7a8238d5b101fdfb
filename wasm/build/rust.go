package build

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// rustTargets is in order of preference.
var rustTargets = []string{"wasm32-unknown-unknown", "wasm32-wasip1"}

const (
	installRustTarget = "rustup target add wasm32-unknown-unknown"
	installRustConda  = "conda install -c conda-forge rust rust-std-wasm32-unknown-unknown"
)

func buildRust(ctx context.Context, dir, out string, o Options) error {
	sysroot, target, err := findRust(ctx, dir)
	if err != nil {
		return err
	}
	flag, err := rustPathsFlag(ctx, dir, sysroot)
	if err != nil {
		return err
	}
	args, env := addRustFlag(ctx, dir, target, flag, o)
	// In a target folder that projects share, cargo takes two of one name for
	// the same. An output of our own is never another's, nor stale.
	args = append(args, "rustc", "--quiet", "--release", "--lib", "--crate-type", "cdylib", "--target", target, "--", "--emit", "link="+out)
	o.progress("Building %s with cargo for %s (the first build also fetches and compiles its dependencies)", dir, target)
	if _, err := runRust(ctx, dir, env, "cargo", args...); err != nil {
		return fmt.Errorf("%s does not compile:\n%w", dir, err)
	}
	return nil
}

// findRust asks in dir, where a rust-toolchain.toml may choose the compiler.
func findRust(ctx context.Context, dir string) (sysroot, target string, _ error) {
	rustc := cmp.Or(os.Getenv("RUSTC"), "rustc")
	for _, program := range []string{"cargo", rustc} {
		if _, err := exec.LookPath(program); err != nil {
			return "", "", fmt.Errorf("%w: %s is not on the PATH. Install Rust from https://rustup.rs and run `%s`, or run `%s`",
				ErrNoToolchain, program, installRustTarget, installRustConda)
		}
	}
	out, err := runRust(ctx, dir, nil, rustc, "--print", "sysroot")
	if err != nil {
		return "", "", fmt.Errorf("%w: rustc does not run. With rustup, run `rustup default stable && %s`:\n%w", ErrNoToolchain, installRustTarget, err)
	}
	sysroot = strings.TrimSpace(string(out))
	for _, target := range rustTargets {
		if files, _ := os.ReadDir(filepath.Join(sysroot, "lib", "rustlib", target, "lib")); len(files) > 0 {
			return sysroot, target, nil
		}
	}
	return "", "", fmt.Errorf("%w: the Rust in %s has no WebAssembly target. Run `%s`, or without rustup `%s`",
		ErrNoToolchain, sysroot, installRustTarget, installRustConda)
}

// addRustFlag returns the arguments or the environment by which cargo passes
// flag on beside the user's own. It heeds only the first source that is set.
func addRustFlag(ctx context.Context, dir, target, flag string, o Options) (args, env []string) {
	const encoded, separator = "CARGO_ENCODED_RUSTFLAGS", "\x1f"
	if flags, set := os.LookupEnv(encoded); set {
		return nil, []string{encoded + "=" + strings.TrimPrefix(flags+separator+flag, separator)}
	}
	if flags, set := os.LookupEnv("RUSTFLAGS"); set {
		return nil, []string{encoded + "=" + strings.Join(append(strings.Fields(flags), flag), separator)}
	}
	list, _ := json.Marshal([]string{flag}) // Strings always encode, and this JSON is TOML too.
	table := "target." + target
	if heedsBuildFlags(ctx, dir, target, o) {
		table = "build"
	}
	return []string{"--config", fmt.Sprintf("%s.rustflags=%s", table, list)}, nil
}

// heedsBuildFlags reports whether build.rustflags counts, which it does unless a target has flags.
// Cargo has no stable command that prints its settings, so a crate looks for a flag that is put there.
func heedsBuildFlags(ctx context.Context, dir, target string, o Options) bool {
	remove, err := o.makeWorkDir()
	if err != nil {
		return false
	}
	defer remove()
	crate := o.TempDir
	manifest := filepath.Join(crate, "Cargo.toml")
	err = errors.Join(
		os.WriteFile(manifest, []byte("package.name = 'probe'\nlib.path = 'lib.rs'\n[workspace]\n"), 0o600),
		os.WriteFile(filepath.Join(crate, "lib.rs"), []byte(`#[cfg(probe)] compile_error!("heeded");`), 0o600))
	if err == nil {
		_, err = runRust(ctx, dir, []string{"CARGO_BUILD_RUSTFLAGS=--cfg=probe"},
			"cargo", "check", "--color=never", "--manifest-path", manifest, "--target", target, "--target-dir", crate)
	}
	return err != nil && strings.Contains(err.Error(), "error: heeded")
}

// runRust returns a program's output, or an error with all that it complained of.
func runRust(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, error) {
	cmd := commandIn(ctx, dir, env, program, args...)
	if shared := os.Getenv("CARGO_TARGET_DIR"); shared != "" {
		// The user means a relative one from here, and not from dir.
		absolute, err := filepath.Abs(shared)
		if err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Env, "CARGO_TARGET_DIR="+absolute)
	}
	return output(cmd)
}
