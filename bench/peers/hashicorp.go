package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	raftwal "github.com/hashicorp/raft-wal"
)

func hashicorps() []system {
	return []system{{"hashicorp/raft", "raft-wal, batches of 1,024", measureHashicorp}}
}

func measureHashicorp(_ context.Context, dir string, l load) (m measurement, err error) {
	var members raft.Configuration
	var transports []*raft.NetworkTransport
	for id := range nodes {
		transport, err := raft.NewTCPTransport("127.0.0.1:0", nil, 3, 10*time.Second, io.Discard)
		if err != nil {
			return m, err
		}
		defer func() { _ = transport.Close() }()
		transports = append(transports, transport)
		members.Servers = append(members.Servers, raft.Server{ID: raft.ServerID(fmt.Sprint(id)), Address: transport.LocalAddr()})
	}
	var cluster []*raft.Raft
	for i, server := range members.Servers {
		own := filepath.Join(dir, string(server.ID))
		if err := os.Mkdir(own, 0o700); err != nil {
			return m, err
		}
		disk, err := raftwal.Open(own, raftwal.WithLogger(hclog.NewNullLogger()))
		if err != nil {
			return m, err
		}
		defer func() { _ = disk.Close() }()
		cached, err := raft.NewLogCache(8192, disk)
		if err != nil {
			return m, err
		}
		cfg := raft.DefaultConfig()
		cfg.LocalID, cfg.Logger, cfg.MaxAppendEntries, cfg.BatchApplyCh = server.ID, hclog.NewNullLogger(), 1024, true
		node, err := raft.NewRaft(cfg, &hashicorpMachine{}, cached, disk, raft.NewDiscardSnapshotStore(), transports[i])
		if err != nil {
			return m, err
		}
		defer func() { _ = node.Shutdown().Error() }()
		if err := node.BootstrapCluster(members).Error(); err != nil {
			return m, err
		}
		cluster = append(cluster, node)
	}
	leader, err := awaitLeader(func() (int, bool) {
		at := slices.IndexFunc(cluster, func(node *raft.Raft) bool { return node.State() == raft.Leader })
		return at, at >= 0
	})
	if err != nil {
		return m, err
	}
	return drive(l, func(command []byte) (func() error, error) { return cluster[leader].Apply(command, 0).Error, nil })
}

type hashicorpMachine struct{ store }

func (m *hashicorpMachine) Apply(entry *raft.Log) any {
	m.put(entry.Data)
	return nil
}

// A run ends long before the library's first snapshot is due.
func (*hashicorpMachine) Snapshot() (raft.FSMSnapshot, error) { return nil, errNoRestore }
func (*hashicorpMachine) Restore(io.ReadCloser) error         { return errNoRestore }
