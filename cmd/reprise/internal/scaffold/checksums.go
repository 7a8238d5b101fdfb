package scaffold

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// checksumFile records what was written into a copy of the SDK, so that an update can tell the user's edits.
const checksumFile = "SHA256SUMS"

// checksums has one for each file, by its path with slashes.
type checksums map[string]string

// checksum is blind to the line ends that Git may have changed.
func checksum(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

func (f files) checksums() checksums {
	sums := checksums{}
	for name, content := range f {
		sums[name] = checksum(content)
	}
	return sums
}

func (f files) withChecksums() files {
	all := maps.Clone(f)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		all[checksumFile] = fmt.Appendf(all[checksumFile], "%s  %s\n", checksum(f[name]), name)
	}
	return all
}

// readChecksums returns none for a copy from before there were any.
func readChecksums(dir string) (checksums, error) {
	content, err := readIfExists(filepath.Join(dir, checksumFile))
	sums := checksums{}
	for line := range strings.Lines(string(content)) {
		if sum, name, ok := strings.Cut(strings.TrimSpace(line), "  "); ok {
			sums[name] = sum
		}
	}
	return sums, err
}
