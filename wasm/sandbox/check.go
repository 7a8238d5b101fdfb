package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/rewrite"
)

// LoadError says what is wrong with a module, and what to do about it.
type LoadError struct{ Reason string }

func (e *LoadError) Error() string { return e.Reason }

func refuse(format string, args ...any) error {
	return &LoadError{Reason: clip(strings.TrimSpace(fmt.Sprintf(format, args...)), maxStackBytes)}
}

// invalid reports an error of the parser or the compiler.
func invalid(err error) error {
	if e, ok := errors.AsType[*rewrite.ImportError](err); ok {
		return refuse("the module imports the %s %.200q from %.200q, but a guest can import only functions; link it so that it defines its own %[1]s",
			e.Kind, e.Name, e.Module)
	}
	return refuse("the module cannot be used: %s. Build it again, for WebAssembly 2.0, or with `reprise build`", clip(err.Error(), maxReasonBytes))
}

func checkFile(wasm []byte, limit int64) error {
	if !bytes.HasPrefix(wasm, []byte(rewrite.Header)) {
		return refuse("this is not a WebAssembly module: %s; build one with `reprise build`", looksLike(wasm))
	}
	if n := int64(len(wasm)); n > limit {
		return refuse("the module is %d bytes, and the limit is %s; strip its debug information, split it, or raise the limit", n, size(limit))
	}
	return nil
}

func looksLike(file []byte) string {
	starts := func(magic ...string) bool {
		return slices.ContainsFunc(magic, func(m string) bool { return bytes.HasPrefix(file, []byte(m)) })
	}
	switch {
	case len(file) == 0:
		return "it is empty"
	case starts("\x00asm") && len(file) < len(rewrite.Header):
		return "it is cut short"
	case starts("\x00asm") && file[6] == 1:
		return "it is a component (WASI preview 2), and a guest is a core module for wasip1 or no system at all"
	case starts("\x00asm"):
		return "it is in an unknown version of the binary format"
	case starts("\x7fELF"):
		return "it is a native program (ELF)"
	case starts("\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe"):
		return "it is a native program (Mach-O)"
	case starts("!<arch>\n"):
		return "it is a library archive, which is what a package other than main builds to"
	case starts("\x1f\x8b", "PK\x03\x04", "\x28\xb5\x2f\xfd"):
		return "it is compressed"
	case starts("(module", ";;"):
		return "it is WebAssembly text, which must be assembled first"
	case isText(file[:min(len(file), 512)]):
		return "it is text"
	case starts("MZ"):
		return "it is a native program (Windows)"
	}
	return fmt.Sprintf("it starts with the bytes % x", file[:min(len(file), 8)])
}

func isText(start []byte) bool {
	odd := bytes.IndexFunc(start, func(r rune) bool {
		return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r)
	})
	return odd < 0 || odd > 0 && !utf8.FullRune(start[odd:])
}

func checkModule(m *rewrite.Module, memoryLimit int64) error {
	// Exports come first: another version of the ABI explains unknown imports.
	if err := checkExports(m.Exports); err != nil {
		return err
	}
	for _, im := range m.Imports {
		if err := checkImport(im); err != nil {
			return err
		}
	}
	if n := int64(m.MemoryPages) * pageBytes; n > memoryLimit {
		return refuse("the module starts with %s of memory, and the limit is %s; make its static data smaller, or raise the limit", size(n), size(memoryLimit))
	}
	return nil
}

func checkImport(im rewrite.Import) error {
	fn, ok := imports[im.Module][im.Name]
	switch {
	case !ok && im.Module == abi.ImportModule:
		return refuse("the module imports %.200q from %q, which this host does not have; upgrade the host, or build with the SDK of the host's version", im.Name, im.Module)
	case !ok:
		return refuse("the module imports %.200q from %.200q, but a guest can import only from %q and WASI preview 1; %s",
			im.Name, im.Module, abi.ImportModule, insteadOf(im))
	case fn.signature.String() != im.Type.String():
		return refuse("the module imports %q from %q as %.200s; declare it as %s", im.Name, im.Module, im.Type, fn.signature)
	}
	return nil
}

// insteadOf says what to use in place of an import that the host lacks.
func insteadOf(im rewrite.Import) string {
	name := im.Module + "." + im.Name
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("__wbindgen", "__wbg_"):
		return "a crate calls JavaScript, as reqwest does, and `cargo tree --target all -i wasm-bindgen` shows which. " +
			"Use reprise::activity::http in Rust, turn off features such as js, or move the code to an activity on a worker"
	case has("wasi:sockets/", "wasi:http/", "wasi_experimental_http", ".sock_"),
		slices.Contains([]string{"socket", "connect", "getaddrinfo", "gethostbyname"}, im.Name):
		return "the sandbox has no sockets. Use net/http in Go, reprise::activity::http in Rust or reprise_http in C, " +
			"and move other uses of the network to a native activity, or to any activity on a worker"
	case strings.HasPrefix(im.Module, "wasi:"):
		return "that is WASI preview 2: build for wasm32-unknown-unknown or wasm32-wasip1, as `reprise build` does"
	}
	return "remove the code that needs it, or move that to an activity on a worker"
}

func checkExports(list []rewrite.Export) error {
	exports := make(map[string]rewrite.Export, len(list))
	for _, e := range list {
		if strings.HasPrefix(e.Name, rewrite.ExportPrefix) {
			return refuse("the module exports %.200q, but names that start with %q are the host's; rename it", e.Name, rewrite.ExportPrefix)
		}
		exports[e.Name] = e
	}
	if _, ok := exports[abi.EventExport]; !ok {
		return missingEventExport(list)
	}
	for _, want := range []rewrite.Export{
		{Name: abi.EventExport, Type: signature("iIii", "I")},
		{Name: abi.InitializeExport},
	} {
		if e, ok := exports[want.Name]; ok && (e.Kind != rewrite.Func || e.Type.String() != want.Type.String()) {
			return refuse("the module's export %q is of the wrong type; make it a function %s", e.Name, want.Type)
		}
	}
	if exports[abi.MemoryExport].Kind != rewrite.Memory {
		return refuse("the module does not export its memory; export it as %q", abi.MemoryExport)
	}
	return nil
}

func missingEventExport(exports []rewrite.Export) error {
	for _, e := range exports {
		if version, ok := strings.CutPrefix(e.Name, abi.EventExportPrefix); ok {
			return refuse("the module is for version %.20s of the ABI, and this host has version %d; build it again with this host's `reprise build`, or use a host of its version",
				version, abi.Version)
		}
	}
	if slices.ContainsFunc(exports, func(e rewrite.Export) bool { return e.Name == "_start" }) {
		return refuse("the module is a WASI command, such as plain `go build` makes, and does not export %q; build it with `reprise build`", abi.EventExport)
	}
	return refuse("the module does not export %q; use a reprise SDK and build it with `reprise build`, or see docs/abi.md", abi.EventExport)
}
