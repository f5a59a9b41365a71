question: Do hundreds of crashes under load lose an acknowledged write?
focus: [unfinished, downtime_ms]
hardware: ideal
election: {timeout: 40ms}
workload: {rate: 5000, reads: 20%, timeout: 30ms}
snapshot: {every: 5000, keep: 1000}
trials: 1
duration: 30s
drain: 10s
faults:
  - {crash: random, every: 100ms..200ms, for: 1ms..60ms}
  - {crash: all, every: 2s..4s, for: 1ms..60ms}
