//go:build unix

package hosting

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives the file at path the owner and the group of another.
func copyOwner(path string, from fs.FileInfo) error {
	stat := from.Sys().(*syscall.Stat_t)
	return os.Chown(path, int(stat.Uid), int(stat.Gid))
}
