question: How short can the election timeout be before pauses depose healthy leaders?
focus: [false_elections_per_hour, downtime_ms]
network: {delay: {p50: 250us, p99: 5ms}}
workload: {rate: 20}
trials: 8
duration: 60s
faults:
  - {pause: random, every: {mean: 2s}, for: {p50: 10ms, p99: 200ms}}  # as from garbage collection
sweep:
  election.timeout: [25ms, 50ms, 100ms, 200ms, 400ms, 800ms]
