question: How does latency grow with load, and where does throughput level off?
focus: [throughput_ops, p99_ms]
trials: 5
warmup: 100ms
duration: 300ms
sweep:
  workload.rate: [100000, 250000, 400000, 550000, 700000, 850000, 1000000]
