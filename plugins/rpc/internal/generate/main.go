// Generate makes package pb from plugin.proto in the current folder. It runs
// protoc from PATH, with the generators at the versions that go.mod names.
package main

import (
	"log"
	"os"
	"os/exec"
	"strings"
)

func main() {
	log.SetFlags(0)
	var args []string
	for _, language := range []string{"go", "go-grpc"} {
		tool := "protoc-gen-" + language
		args = append(args,
			"--plugin="+tool+"="+run("go", "tool", "-n", tool),
			"--"+language+"_out=paths=source_relative:internal/pb")
	}
	run("protoc", append(args, "plugin.proto")...)
}

func run(name string, args ...string) string {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("run %s: %v", name, err)
	}
	return strings.TrimSpace(string(out))
}
