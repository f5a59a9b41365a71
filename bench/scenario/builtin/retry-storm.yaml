question: After a short outage, do clients' retries keep the cluster down?
focus: [p99_ms, attempts_per_op]
cpu: {request: 40us}  # a leader can take 25,000 attempts a second
workload: {rate: 10000, timeout: 20ms, backoff: {base: 50ms, max: 2s}}
trials: 3
warmup: 200ms
duration: 4s
drain: 500ms
faults:
  - {at: 500ms, pause: all, for: 100ms}
sweep:
  workload.backoff.policy: [none, fixed, exponential]
