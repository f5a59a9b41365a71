# Nothing costs anything, so that a scenario has only the costs that it names.
network: {delay: 0s, jitter: 0s, client_delay: 0s, rate: unlimited}
disk: {sync: 0s, jitter: 0%, rate: unlimited}
cpu: {message: 0s, kib: 0s, request: 0s, command: 0s}
