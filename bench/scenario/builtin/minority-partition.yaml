question: What does a partition cost, with the leader on the small side and on the large one?
focus: [downtime_ms, p99_ms]
nodes: 5
workload: {rate: 500}
trials: 30
warmup: 100ms
duration: 3s
sweep:
  cases:
    leader in the minority: {faults: [{at: 500ms..530ms, partition: [[1, 2], [3, 4, 5]], for: 1500ms}]}
    leader in the majority: {faults: [{at: 500ms..530ms, partition: [[1, 2, 3], [4, 5]], for: 1500ms}]}
