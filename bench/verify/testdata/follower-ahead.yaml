question: Does a follower that was ahead of a new leader keep getting entries?
protocols: [multipaxos]
seed: 24595
nodes: 5
trials: 1
warmup: 0s
duration: 420ms
drain: 20s
election.timeout: 20ms
election.spread: 10ms
election.heartbeat: 5ms
election.prevote: true
election.check_quorum: false
election.reset: term
clock.drift: 0%
batch.size: 1
batch.window: 4
batch.queue: 2
batch.linger: 0s
replication.message_bytes: 1
replication.inflight: 1
snapshot.every: 1
snapshot.keep: 0
multipaxos.commit_notice: eager
workload.rate: 100
workload.pool: 6
workload.keys: 2
workload.value: 8
workload.reads: 0%
workload.timeout: 5ms
workload.backoff: {base: 2ms, max: 10ms}
reads: index
network.delay: 100us..2ms
disk.sync: 100us..3ms
disk.torn: 0%
network.min_rto: 5ms
network.transport: datagram
network.reorder_by: 5ms
faults:
  - {at: 0s, set: {network.duplicate: 0%, network.reorder: 20%}, for: 300ms}
  - {at: 8.087ms, crash: leader, for: 29.087ms}
  - {at: 3.497ms, stall: follower, for: 9.935ms}
  - {at: 13.232ms, crash: all, for: 52.407ms}
  - {at: 3.854ms, stall: follower, for: 37.118ms}
  - {at: 281.856ms, partition: [[follower]], for: 66.07ms}
  - {at: 231.044ms, stall: follower, for: 6.411ms}
  - {at: 237.255ms, crash: all, for: 2.904ms}
  - {at: 128.088ms, crash: leader, for: 27.929ms}
  - {at: 262.947ms, crash: 2}
  - {at: 239.538ms, crash: 3}
