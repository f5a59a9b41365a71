question: Does the simulator predict a live run?
# Set hardware to a file from calibrate, run it with and without --live, and report both folders.
focus: [p50_ms, throughput_ops, downtime_ms]
trials: 3
warmup: 300ms
duration: 1500ms
sweep:
  cases:
    latency: {network: {delay: 1ms, client_delay: 1ms}, workload.rate: 1000}
    window: {network: {delay: 2ms, client_delay: 1ms}, workload.clients: 256, batch: {size: 16, window: 4}}
    failover:
      network: {delay: 1ms, client_delay: 1ms}
      workload.rate: 500
      faults: [{at: 50ms..80ms, crash: leader}]
      trials: 21
      duration: 700ms
    saturated: {workload.clients: 2048, batch.size: 128}
