// Package dense grows tables that are indexed by small numbers, such as clients and keys.
package dense

// Extend returns table with at least n items. The new ones are zero.
func Extend[T any](table []T, n int) []T {
	if n <= len(table) {
		return table
	}
	return append(table, make([]T, n-len(table))...)
}
