question: What does a stable leader save over both phases for every slot?
focus: [p50_ms, msgs_per_op, syncs_per_op]
protocols: [multipaxos, basicpaxos]
trials: 5
warmup: 200ms
duration: 1s
sweep:
  workload.rate: [300, 3000, 30000]
