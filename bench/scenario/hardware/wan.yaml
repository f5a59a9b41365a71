# The same servers, one in each region.
network: {rtt: five-regions, jitter: 250us, rate: 1gbit}
disk: {sync: 500us, rate: 1GB/s}
cpu: {message: 2us, kib: 200ns, request: 300ns, command: 100ns}
