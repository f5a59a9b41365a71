# Servers in neighbouring data centres, with SSDs that honour a sync.
# A sync of fixed length would lock in step with the network, and decide ties by microseconds.
network: {delay: 250us, jitter: 25us, client_delay: 250us, rate: 10gbit}
disk: {sync: 400us..600us, rate: 1GB/s}
cpu: {message: 2us, kib: 200ns, request: 300ns, command: 100ns}
