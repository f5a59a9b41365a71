//go:build !linux

package wal

import "os"

func datasync(f *os.File) error { return f.Sync() }

// InMemory reports whether dir is on a file system whose syncs do nothing. Only Linux tells.
func InMemory(string) bool { return false }
