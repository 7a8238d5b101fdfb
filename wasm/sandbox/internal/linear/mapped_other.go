//go:build !linux

package linear

type imageFile struct{}

func share([]byte) (*imageFile, []byte) { return nil, nil }
func (*imageFile) close()               {}
func (*Image) mapMemory() Memory        { return nil }
