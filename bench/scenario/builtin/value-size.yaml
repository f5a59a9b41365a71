question: What do larger values cost, and when does the link become the limit?
focus: [throughput_ops, p99_ms]
workload: {clients: 1024, timeout: 2s}
trials: 5
warmup: 200ms
duration: 400ms
sweep:
  workload.value: [16B, 128B, 1KiB, 8KiB, 64KiB]
