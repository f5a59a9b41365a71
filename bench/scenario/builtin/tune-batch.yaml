question: Which batch settings give the most throughput under a limit on p99 latency?
trials: 2
warmup: 120ms  # near capacity, the backlog from the first election drains slowly
duration: 150ms
drain: 50ms
workload: {rate: 500000, pool: 50000}
tune:
  maximize: throughput_ops
  subject_to: ["p99_ms < 5"]
  budget: 100
  search:
    workload.rate: 200000..3000000
    batch.size: 1..4096
    batch.linger: 0s..5ms
    batch.window: 1..128
