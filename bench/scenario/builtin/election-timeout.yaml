question: Which election timeout rides out pauses, and what does it cost when the leader dies?
focus: [false_elections_per_hour, downtime_ms]
workload: {rate: 20}
trials: 30
duration: 60s
faults:
  - {pause: random, every: {mean: 2s}, for: {p50: 10ms, p99: 200ms}}  # as from garbage collection; put in your own
  - {at: 55s, set: {workload.rate: 200}, for: 1s}                     # so that a request meets the crash at once
  - {at: 55500ms..55580ms, crash: leader, for: 3s}
sweep:
  election.timeout: [25ms, 50ms, 100ms, 200ms, 400ms, 800ms]
