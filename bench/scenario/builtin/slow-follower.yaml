question: Does one slow follower slow the cluster, and do two?
focus: [p50_ms, p99_ms]
workload: {rate: 5000}
trials: 5
warmup: 500ms
duration: 2s
sweep:
  cases:
    none slow: {}
    one far: {overrides: [{node: 3, set: {network.delay: 10ms}}]}
    one slow disk: {overrides: [{node: 3, set: {disk.sync: {p50: 10ms, p99: 50ms}}}]}
    two slow disks: {overrides: [{node: [2, 3], set: {disk.sync: {p50: 10ms, p99: 50ms}}}]}
