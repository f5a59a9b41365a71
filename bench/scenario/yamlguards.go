package scenario

import (
	"fmt"
	"slices"

	"github.com/goccy/go-yaml/token"
)

// checkNesting refuses what would make the parser's recursion slow.
func (r *reader) checkNesting(tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		if dashes++; t.Type != token.SequenceEntryType || t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
			dashes = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		default:
		}
		if brackets+dashes > maxDepth {
			return &Error{Place: r.place(t), Problem: fmt.Sprintf("nested more than %d deep", maxDepth)}
		}
	}
	return nil
}

// checkSiblings counts the lines with a key that start in each column, since the last line that
// starts further left. The items of a list are not keys of one block.
func (r *reader) checkSiblings(tokens token.Tokens) error {
	type block struct{ column, keys int }
	var open []block
	counted := false
	for _, t := range tokens {
		if t.Type == token.CommentType {
			continue
		}
		if len(open) == 0 || t.Prev.Position.Line != t.Position.Line {
			open, counted = slices.DeleteFunc(open, func(b block) bool { return b.column > t.Position.Column }), t.Type == token.SequenceEntryType
			if len(open) == 0 || open[len(open)-1].column < t.Position.Column {
				open = append(open, block{column: t.Position.Column})
			}
		}
		if last := &open[len(open)-1]; t.Type == token.MappingValueType && !counted {
			if last.keys, counted = last.keys+1, true; last.keys > maxSiblings {
				return &Error{Place: r.place(t), Problem: "more than 10,000 keys stand under one; sweep lists of values, or split the file"}
			}
		}
	}
	return nil
}
