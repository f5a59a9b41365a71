question: What does Multi-Paxos save if commits ride on the next accept?
focus: [msgs_per_op, p50_ms]
protocols:
  - multipaxos
  - {name: multipaxos, label: piggyback, set: {multipaxos.commit_notice: piggyback}}
  - raft
trials: 5
warmup: 200ms
duration: 1s
sweep:
  workload.rate: [300, 3000, 30000]
