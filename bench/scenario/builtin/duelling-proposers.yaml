question: What does backoff do for proposers that want the same slot?
focus: [p99_ms, msgs_per_op]
protocols:
  - {name: basicpaxos, label: no-backoff}
  - {name: basicpaxos, label: backoff, set: {election.backoff: {policy: exponential, base: 4ms, max: 50ms}}}
workload: {rate: 2000, timeout: 1s}
batch: {window: 1}
warmup: 200ms
duration: 2s
sweep:
  workload.proposers: [1, 2, 3]
