question: Does the lab reproduce the election times in Figure 16 of the Raft paper?
focus: [election_ms]
protocols: [raft]
nodes: 5
hardware: ideal
network: {delay: 200us, jitter: 100us}
disk: {sync: 1ms..7ms}  # fitted: the paper gives only the sum of network and disk
election: {prevote: false, check_quorum: false, reset: vote}
workload: {rate: 100, timeout: 1s}
trials: 400
warmup: 200ms
duration: 2500ms
drain: 0s
faults:
  - {at: 0s, drop: append, from: 1, to: [4, 5]}  # two of the survivors fall behind
  - {at: 100ms, set: {workload.rate: 0}}
  - {at: 300ms..600ms, crash: leader}            # whole heartbeats in every case
sweep:
  cases:
    150-151: {election: {timeout: 150ms, spread: 1ms, heartbeat: 75ms}, duration: 40s}
    150-155: {election: {timeout: 150ms, spread: 5ms, heartbeat: 75ms}, duration: 6s}
    150-175: {election: {timeout: 150ms, spread: 25ms, heartbeat: 75ms}}
    150-200: {election: {timeout: 150ms, spread: 50ms, heartbeat: 75ms}}
    150-300: {election: {timeout: 150ms, spread: 150ms, heartbeat: 75ms}}
    100-200: {election: {timeout: 100ms, spread: 100ms, heartbeat: 50ms}}
    50-100: {election: {timeout: 50ms, spread: 50ms, heartbeat: 25ms}, duration: 1500ms}
    25-50: {election: {timeout: 25ms, spread: 25ms, heartbeat: 12.5ms}, duration: 1500ms}
    12-24: {election: {timeout: 12ms, spread: 12ms, heartbeat: 6ms}, duration: 1500ms}
# Quantiles, in ms, of the trials of Ongaro and Ousterhout, as published in heidihoward/ocaml-raft-data.
reference:
  label: the Raft paper
  percentiles: [1, 10, 25, 50, 75, 90, 99]
  cases:
    150-151: [114, 434, 737, 1198, 1939, 3132, 5982]
    150-155: [93, 119, 154, 287, 435, 606, 1224]
    150-175: [90, 107, 121, 141, 164, 291, 462]
    150-200: [94, 110, 125, 146, 167, 193, 345]
    150-300: [103, 125, 144, 171, 207, 244, 405]
    100-200: [69, 85, 100, 120, 145, 165, 273]
    50-100: [39, 48, 56, 67, 79, 96, 168]
    25-50: [25, 31, 35, 43, 52, 73, 118]
    12-24: [17, 20, 24, 30, 42, 52, 87]
