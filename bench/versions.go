package bench

import (
	"runtime"
	"runtime/debug"
)

// Versions returns those of quorumlab, Go and etcd/raft in this program.
func Versions() map[string]string {
	const module = "github.com/quorumlab/quorumlab"
	versions := map[string]string{"go": runtime.Version(), "quorumlab": "(devel)"}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if name, wanted := map[string]string{module: "quorumlab", "go.etcd.io/raft/v3": "etcd/raft"}[m.Path]; wanted && m.Version != "" {
				versions[name] = m.Version
			}
		}
	}
	return versions
}
