question: What happens when a disk stalls while its node still sends heartbeats?
focus: [downtime_ms, p99_ms]
workload: {rate: 1000}
trials: 30
warmup: 100ms
duration: 3s
faults:
  - {at: 500ms..530ms, stall: leader, for: 2s}
sweep:
  faults.0.stall: [leader, follower]
