package multipaxos_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/replog/replogtest"
)

func TestConformance(t *testing.T) { require.NoError(t, replogtest.Check(multipaxos.Protocol())) }
