question: What does it cost to replace a member under load?
focus: [downtime_ms, replace_ms]
workload: {rate: 5000, value: 1KiB}
snapshot: {every: 2000, keep: 1000}
warmup: 500ms
duration: 1500ms
faults:
  - {at: 500ms..530ms, replace: follower}
sweep:
  faults.0.replace: [follower, leader]
