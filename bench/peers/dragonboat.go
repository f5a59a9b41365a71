package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/lni/dragonboat/v4"
	"github.com/lni/dragonboat/v4/config"
	"github.com/lni/dragonboat/v4/logger"
	"github.com/lni/dragonboat/v4/plugin/tan"
	"github.com/lni/dragonboat/v4/statemachine"
)

// dragonboats has both of its log stores, with its default workers and with one of each, which
// suits a single group on few cores.
func dragonboats() []system {
	for _, name := range []string{"dragonboat", "raft", "rsm", "transport", "grpc", "logdb", "config", "tan", "raftpb", "settings", "pebblekv", "registry", "utils", "server"} {
		logger.GetLogger(name).SetLevel(logger.CRITICAL)
	}
	single := config.EngineConfig{ExecShards: 1, CommitShards: 1, ApplyShards: 1, SnapshotShards: 1, CloseShards: 1}
	oneShard := config.GetDefaultLogDBConfig()
	oneShard.Shards = 1
	variant := func(setup string, expert config.ExpertConfig) system {
		return system{"dragonboat", setup, func(_ context.Context, dir string, l load) (measurement, error) {
			return measureDragonboat(dir, l, expert)
		}}
	}
	return []system{
		variant("Pebble, defaults", config.ExpertConfig{}),
		variant("Pebble, one worker", config.ExpertConfig{Engine: single, LogDB: oneShard}),
		variant("Tan, one worker", config.ExpertConfig{Engine: single, LogDB: oneShard, LogDBFactory: tan.Factory}),
	}
}

func measureDragonboat(dir string, l load, expert config.ExpertConfig) (m measurement, err error) {
	const shard = 1
	members := map[uint64]string{}
	for id := uint64(1); id <= nodes; id++ {
		if members[id], err = freeAddress(); err != nil {
			return m, err
		}
	}
	var hosts []*dragonboat.NodeHost
	for id := uint64(1); id <= nodes; id++ {
		host, err := dragonboat.NewNodeHost(config.NodeHostConfig{NodeHostDir: filepath.Join(dir, fmt.Sprint(id)), RTTMillisecond: 50, RaftAddress: members[id], Expert: expert})
		if err != nil {
			return m, err
		}
		defer host.Close()
		// It takes no snapshots, which spares it work that ours do.
		err = host.StartReplica(members, false, func(uint64, uint64) statemachine.IStateMachine { return &dragonboatMachine{} },
			config.Config{ShardID: shard, ReplicaID: id, ElectionRTT: 20, HeartbeatRTT: 2, CheckQuorum: true, PreVote: true})
		if err != nil {
			return m, err
		}
		hosts = append(hosts, host)
	}
	leader, err := awaitLeader(func() (int, bool) {
		id, _, known, err := hosts[0].GetLeaderID(shard)
		return int(id) - 1, known && err == nil
	})
	if err != nil {
		return m, err
	}
	session := hosts[leader].GetNoOPSession(shard)
	return drive(l, func(command []byte) (func() error, error) {
		request, err := hosts[leader].Propose(session, command, 10*time.Second)
		return func() error {
			defer request.Release()
			if result := <-request.AppliedC(); !result.Completed() {
				return fmt.Errorf("a write was not committed: %+v", result)
			}
			return nil
		}, err
	})
}

type dragonboatMachine struct{ store }

func (m *dragonboatMachine) Update(e statemachine.Entry) (statemachine.Result, error) {
	m.put(e.Cmd)
	return statemachine.Result{}, nil
}

func (m *dragonboatMachine) Lookup(key any) (any, error) { return m.store[key.(int)], nil }

func (m *dragonboatMachine) SaveSnapshot(w io.Writer, _ statemachine.ISnapshotFileCollection, _ <-chan struct{}) error {
	return m.save(w)
}

func (*dragonboatMachine) RecoverFromSnapshot(io.Reader, []statemachine.SnapshotFile, <-chan struct{}) error {
	return errNoRestore
}

func (*dragonboatMachine) Close() error { return nil }
