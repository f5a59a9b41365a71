// Package ring is a first-in, first-out queue of values that reuses its memory.
package ring

// Queue grows as needed. The zero value is empty.
type Queue[T any] struct {
	items      []T // its length is a power of two
	head, tail int
}

// Len counts the items.
func (q *Queue[T]) Len() int { return q.tail - q.head }

// At returns item i, from the front. The pointer is valid until the next Push.
func (q *Queue[T]) At(i int) *T { return &q.items[(q.head+i)&(len(q.items)-1)] }

// Front returns the oldest item.
func (q *Queue[T]) Front() *T { return q.At(0) }

// Back returns the newest item.
func (q *Queue[T]) Back() *T { return q.At(q.Len() - 1) }

// Push adds an item at the back.
func (q *Queue[T]) Push(item T) {
	if q.tail-q.head == len(q.items) {
		q.grow()
	}
	q.items[q.tail&(len(q.items)-1)] = item
	q.tail++
}

// Pop removes and returns the oldest item.
func (q *Queue[T]) Pop() T {
	q.head++
	return q.items[(q.head-1)&(len(q.items)-1)]
}

// Drop removes the n oldest items.
func (q *Queue[T]) Drop(n int) { q.head += n }

// Clear removes all items.
func (q *Queue[T]) Clear() { q.head = q.tail }

func (q *Queue[T]) grow() {
	items := make([]T, max(8, 2*len(q.items)))
	for i := range q.Len() {
		items[i] = *q.At(i)
	}
	q.items, q.head, q.tail = items, 0, q.Len()
}
