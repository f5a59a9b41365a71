question: What does packet loss cost, on a stream and with datagrams?
focus: [p99_ms, p999_ms]
workload: {rate: 5000}
warmup: 500ms
duration: 3s
sweep:
  network.loss: [0%, 0.1%, 1%, 3%, 10%]
  network.transport: [stream, datagram]  # jitter also reorders datagrams, which has its own cost
