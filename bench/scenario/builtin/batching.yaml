question: What do larger batches buy?
focus: [throughput_ops, p99_ms]
workload: {clients: 4096, timeout: 2s}  # small batches make a long queue, which must not time out
trials: 5
warmup: 300ms
duration: 300ms
sweep:
  batch.size: [1, 4, 16, 64, 256, 1024]
