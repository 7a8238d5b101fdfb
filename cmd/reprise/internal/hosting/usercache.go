package hosting

import (
	"os"
	"path/filepath"
)

// UserCompileCache is where commands that have no data folder keep compiled
// modules. It is empty, which means no cache, if the user has no folder for one.
func UserCompileCache() string {
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(base, "reprise", "compiled")
}
