question: Across five regions, where should the leader be?
focus: [mean_ms, p99_ms]
hardware: wan
nodes: 5
network: {client_regions: [us-east, europe, asia]}
workload: {rate: 500}
batch: {window: 256}  # a round trip's worth of entries
trials: 5
warmup: 3s
duration: 10s
sweep:
  cases:
    us-east: {leader: 1}
    us-west: {leader: 2}
    europe: {leader: 3}
    asia: {leader: 4}
    south-america: {leader: 5}
