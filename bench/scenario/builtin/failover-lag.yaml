question: Who fails over sooner when followers lag and links are slow?
# Raft cannot elect a node that is behind, which costs it a timeout now and then. Paxos can,
# and that node must then fetch the log before it serves anyone.
focus: [downtime_ms]
nodes: 5
workload: {rate: 100, value: 8KiB}
trials: 100
warmup: 100ms
duration: 4s
sweep:
  network.rate: [50mbit, 200mbit, 10gbit]
  cases:
    two just behind: {faults: [{at: 100ms, drop: append, from: 1, to: [4, 5]}, {at: 150ms..180ms, crash: leader}], duration: 1500ms}
    one far behind: {faults: [{at: 0s, drop: append, from: 1, to: 5}, {at: 2500ms..2530ms, crash: leader}]}
