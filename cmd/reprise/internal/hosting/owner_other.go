//go:build !unix

package hosting

import "io/fs"

// copyOwner leaves a new file with the access that its folder gives.
func copyOwner(string, fs.FileInfo) error { return nil }
