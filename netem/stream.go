package netem

import "time"

const (
	// duplicateAcks is how many later packets must arrive for a fast retransmit.
	duplicateAcks = 3
	// maxRetransmits is where a sender gives up on a packet, and the connection loses the message.
	maxRetransmits = 6
)

// stream delivers in order: a lost packet delays its message and all behind it.
func (f *flow) stream(departs time.Duration, link *Link, minRTO time.Duration, packets int, overflow bool) Transit {
	delay := f.delay(link)
	var penalty time.Duration
	if overflow || link.Loss != (Loss{}) {
		roundTrip := 2 * link.Delay.Typical()
		rto := roundTrip + minRTO
		if f.lastSent == 0 {
			f.gap = rto
		}
		f.gap += (min(departs-f.lastSent, rto)/time.Duration(packets) - f.gap) / 8
		f.lastSent = departs
		for after := packets - 1; after >= 0; after-- {
			if !f.loses(&link.Loss) && (!overflow || after > 0) {
				continue
			}
			// Arrival must be known now, so the flow's recent pace stands in for the packets to come.
			fast := roundTrip + time.Duration(max(0, duplicateAcks-after))*f.gap
			wait, delivered := f.retransmit(link, min(fast, rto))
			if !delivered {
				return Transit{Departs: departs}
			}
			penalty = max(penalty, wait)
		}
	}
	f.arrives = max(f.arrives, departs+delay+penalty)
	return Transit{Departs: departs, Arrivals: [2]time.Duration{f.arrives}, Copies: 1}
}

// retransmit returns how long a lost packet takes to get through. Each lost retransmission doubles
// the wait. By then a burst is over, so it meets the long-run loss rate.
func (f *flow) retransmit(link *Link, first time.Duration) (wait time.Duration, delivered bool) {
	wait = first
	for losses := 0; happens(f.random, link.Loss.Mean()); losses++ {
		if losses == maxRetransmits {
			return 0, false
		}
		wait += first << (losses + 1)
	}
	return wait, true
}
