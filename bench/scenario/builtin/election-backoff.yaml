question: Does backoff end split votes when the timeouts are barely random?
focus: [election_ms]
nodes: 5
network: {delay: 5ms, jitter: 500us}
election: {timeout: 150ms, prevote: false, backoff: {base: 50ms, max: 1s}}
workload: {rate: 50}
trials: 60
warmup: 200ms
duration: 6s
faults:
  - {at: 200ms..230ms, crash: leader}
sweep:
  election.spread: [2ms, 10ms, 150ms]
  election.backoff.policy: [none, exponential]
