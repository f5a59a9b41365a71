question: Which timeouts and backoffs give the least downtime without false elections?
network: {delay: {p50: 250us, p99: 3ms}}
workload: {rate: 100}
trials: 32
warmup: 200ms
duration: 6s
faults:
  - {pause: random, every: {mean: 150ms}, for: 5ms..40ms}  # stalls that must not depose a leader
  - {at: 4s..4100ms, crash: leader, for: 1500ms}
tune:
  minimize: mean(downtime_ms)
  subject_to: ["max(false_elections_per_hour) <= 0"]
  budget: 80
  confirm: 200
  search:
    election.timeout: 20ms..500ms
    election.spread: 2ms..300ms
    election.backoff.policy: [none, exponential]
    workload.timeout: 5ms..200ms
    workload.backoff.max: 5ms..200ms
