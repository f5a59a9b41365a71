question: What do clients notice while a restarted follower catches up, from the log or by snapshot?
focus: [p999_ms, downtime_ms, snapshots_sent]
network: {rate: 1gbit}
workload: {rate: 5000, value: 1KiB, keys: 10000}
snapshot: {every: 5000}
trials: 5
warmup: 500ms
duration: 4s
faults:
  - {at: 500ms, crash: 3, for: 2s}
sweep:
  cases:
    from the log: {snapshot.keep: 30000}
    by snapshot: {snapshot.keep: 1000}
