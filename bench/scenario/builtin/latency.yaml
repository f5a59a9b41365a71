question: What latency do clients see at a moderate load?
focus: [p50_ms, p99_ms]
workload: {rate: 10000}
warmup: 200ms
duration: 2s
