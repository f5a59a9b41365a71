question: Does a change of members finish if a transfer gets in its way?
protocols: [raft]
seed: 14745
nodes: 3
trials: 1
warmup: 0s
duration: 420ms
drain: 20s
election.timeout: 20ms
election.spread: 10ms
election.heartbeat: 10ms
election.prevote: true
election.check_quorum: true
election.reset: term
clock.drift: 1%
batch.size: 1
batch.window: 2
batch.queue: 100
batch.linger: 0s
replication.message_bytes: 100
replication.inflight: 3
snapshot.every: 3
snapshot.keep: 2
workload.rate: 200
workload.pool: 6
workload.keys: 2
workload.value: 8
workload.reads: 30%
workload.timeout: 10ms
workload.backoff: {base: 2ms, max: 10ms}
reads: log
network.delay: 100us..2ms
disk.sync: 100us..3ms
disk.torn: 50%
network.min_rto: 5ms
faults:
  - {at: 0s, set: {network.loss: 0%, network.client_loss: 10%}, for: 300ms}
  - {at: 140.91ms, crash: leader, for: 75.935ms}
  - {at: 149.923ms, replace: follower}
  - {at: 197.866ms, isolate: leader, oneway: false, for: 83.289ms}
