# Servers in neighbouring data centres, with SSDs that honour a sync.
network: {delay: 250us, jitter: 25us, client_delay: 250us, rate: 10gbit}
disk: {sync: 500us, rate: 1GB/s}
cpu: {message: 2us, kib: 200ns, request: 300ns, command: 100ns}
