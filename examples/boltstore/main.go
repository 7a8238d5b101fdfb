// Command reprise-store-bolt is a store plugin that keeps everything in one
// bbolt file, named by a URL of the form bolt:PATH.
package main

import "github.com/reprise-engine/reprise/plugins/rpc"

func main() {
	rpc.ServeStore(open)
}
