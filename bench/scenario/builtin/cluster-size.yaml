question: What do more nodes cost?
focus: [throughput_ops, p99_ms]
workload: {clients: 4096}
batch: {size: 256}
trials: 5
warmup: 100ms
duration: 300ms
sweep:
  nodes: [3, 5, 7, 9]
