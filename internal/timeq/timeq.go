// Package timeq is a queue of values that fall due at given times.
package timeq

import (
	"math"
	"time"

	"github.com/quorumlab/quorumlab/internal/ring"
)

// Never is the next due time of an empty queue.
const Never = time.Duration(math.MaxInt64)

// Queue hands values out by time, and in the order of Push where times are equal. Most values
// arrive in order and pass through a plain ring; only the others pay for a heap.
// The zero value is empty.
type Queue[T any] struct {
	inOrder ring.Queue[item[T]]
	heap    []item[T]
	pushed  uint64
}

type item[T any] struct {
	at    time.Duration
	order uint64
	value T
}

func (a *item[T]) before(b *item[T]) bool { return a.at < b.at || a.at == b.at && a.order < b.order }

// Len counts the values.
func (q *Queue[T]) Len() int { return q.inOrder.Len() + len(q.heap) }

// Push adds a value that is due at the given time.
func (q *Queue[T]) Push(at time.Duration, value T) {
	q.pushed++
	it := item[T]{at, q.pushed, value}
	if q.inOrder.Len() == 0 || at >= q.inOrder.Back().at {
		q.inOrder.Push(it)
		return
	}
	q.heap = append(q.heap, it)
	i := len(q.heap) - 1
	for ; i > 0 && it.before(&q.heap[(i-1)/2]); i = (i - 1) / 2 {
		q.heap[i] = q.heap[(i-1)/2]
	}
	q.heap[i] = it
}

// Next returns the earliest due time.
func (q *Queue[T]) Next() time.Duration {
	next := Never
	if q.inOrder.Len() > 0 {
		next = q.inOrder.Front().at
	}
	if len(q.heap) > 0 {
		next = min(next, q.heap[0].at)
	}
	return next
}

// Pop removes and returns the earliest value.
func (q *Queue[T]) Pop() T {
	if len(q.heap) == 0 || q.inOrder.Len() > 0 && q.inOrder.Front().before(&q.heap[0]) {
		return q.inOrder.Pop().value
	}
	top, n := q.heap[0].value, len(q.heap)-1
	last, i := q.heap[n], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && q.heap[child+1].before(&q.heap[child]) {
			child++
		}
		if !q.heap[child].before(&last) {
			break
		}
		q.heap[i] = q.heap[child]
	}
	q.heap[i] = last
	q.heap = q.heap[:n]
	return top
}

// Each visits every value, in no particular order.
func (q *Queue[T]) Each(visit func(*T)) {
	for i := range q.inOrder.Len() {
		visit(&q.inOrder.At(i).value)
	}
	for i := range q.heap {
		visit(&q.heap[i].value)
	}
}
