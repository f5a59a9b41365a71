question: What do index reads save over reads through the log?
focus: [p50_ms, syncs_per_op]
workload: {rate: 10000}
trials: 5
warmup: 200ms
duration: 1s
sweep:
  workload.reads: [0%, 50%, 95%, 100%]
  reads: [log, index]
