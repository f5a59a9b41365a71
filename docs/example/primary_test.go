package main

import (
	"testing"

	"github.com/quorumlab/quorumlab/bench/verify"
	"github.com/quorumlab/quorumlab/replog/replogtest"
)

func TestConformance(t *testing.T) {
	if err := replogtest.Check(protocol); err != nil {
		t.Fatal(err)
	}
}

func TestRandomFaults(t *testing.T) {
	summary, err := verify.Run(t.Context(), protocol, verify.Options{First: 1, Count: 500})
	if err != nil || summary.Failure != nil {
		t.Fatal(err, summary.Failure)
	}
}
