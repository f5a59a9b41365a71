question: Which partial partitions does each protocol survive, and with which guards?
focus: [downtime_ms, leader_changes]
workload: {rate: 500}
trials: 20
warmup: 100ms
duration: 4s
drain: 200ms
sweep:
  election.check_quorum: [true, false]  # pre-vote stays on
  cases:
    quorum-loss:  # only the links of node 2 remain
      nodes: 5
      faults: [{at: 500ms, cut: [[[1, 3, 4, 5], [1, 3, 4, 5]]]}]
    constrained-election:  # node 2 falls behind, and is then the only one that reaches a quorum
      nodes: 5
      faults:
        - {at: 500ms, cut: [[1, 2]]}
        - {at: 575ms, isolate: 1}
        - {at: 575ms, cut: [[[3, 4, 5], [3, 4, 5]]]}
    chained:  # the leader and one follower lose each other
      nodes: 3
      faults: [{at: 500ms, cut: [[1, 2]]}]
    prevote-alone:  # the leader reaches only node 2, which reaches 1 and 3
      nodes: 5
      leader: 4
      faults: [{at: 500ms, crash: 5}, {at: 500ms, cut: [[4, [1, 3]]]}]
