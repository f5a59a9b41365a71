question: How long do clients stall when the leader dies?
focus: [downtime_ms, election_ms]
workload: {rate: 1000}
trials: 300
warmup: 100ms
duration: 2s
faults:
  - {at: 300ms..330ms, crash: leader, for: 1s}  # anywhere between two heartbeats
