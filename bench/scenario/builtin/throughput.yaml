question: How does latency grow with load, and where does throughput level off?
focus: [throughput_ops, p99_ms]
trials: 5
warmup: 100ms
duration: 300ms
sweep:
  workload.rate: [10000, 100000, 200000, 400000, 600000, 800000, 1000000]
