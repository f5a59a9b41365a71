// Package dense grows buffers, and tables that are indexed by small numbers such as clients and keys.
package dense

import "slices"

// Extend returns table with at least n items. The new ones are zero.
func Extend[T any](table []T, n int) []T {
	if n <= len(table) {
		return table
	}
	return append(table, make([]T, n-len(table))...)
}

// Reserve returns a buffer with room for n more bytes. It doubles, where append would grow a large
// one by a quarter, and so copy each byte five times.
func Reserve(buffer []byte, n int) []byte {
	if cap(buffer)-len(buffer) >= n {
		return buffer
	}
	return slices.Grow(buffer, n+cap(buffer))
}
