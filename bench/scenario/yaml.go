package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxScenarioBytes = 1 << 20
	// maxValues counts each use of an alias anew, which stops an alias bomb.
	maxValues = 200_000
	maxDepth  = 32
	// maxSiblings bounds the keys of one block, which the parser reads in quadratic time.
	maxSiblings = 10_000
)

// readText returns a file of at most limit bytes as text with Unix line ends.
func readText(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), int64(limit)+1))
	if len(data) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %s", path, humanize.IBytes(uint64(limit)))
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), err
}

// reader turns a syntax tree into values.
type reader struct {
	file, dir string
	// flag says that the text came from a command line, where line numbers mean nothing.
	flag    bool
	anchors map[string]ast.Node
	count   int
}

func (r *reader) place(t *token.Token) Place {
	if r.flag || t == nil {
		return Place{File: r.file}
	}
	return Place{r.file, t.Position.Line}
}

func (r *reader) parse(text, key string) (v value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{Place{File: r.file}, key, fmt.Sprintf("this is not valid YAML (%v)", cause)}
		}
	}()
	tokens := lexer.Tokenize(text)
	if err := cmp.Or(r.checkNesting(tokens), r.checkSiblings(tokens)); err != nil {
		return v, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return v, &Error{r.place(syntax.GetToken()), key, syntax.GetMessage() + "; check the YAML's indentation (spaces, not tabs), brackets and quotes"}
	} else if err != nil {
		return v, &Error{Place{File: r.file}, key, err.Error()}
	}
	documents := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(documents) {
	case 0:
		return value{Place: Place{File: r.file}, key: key}, nil
	case 1:
		r.anchors = map[string]ast.Node{}
		return r.convert(documents[0].Body, key, 0)
	default:
		return v, &Error{r.place(documents[1].Body.GetToken()), key, "a second YAML document starts here; keep one scenario in a file"}
	}
}

func (r *reader) convert(n ast.Node, key string, depth int) (value, error) {
	v := value{Place: r.place(n.GetToken()), key: key, dir: r.dir}
	if r.count++; r.count > maxValues || depth > maxDepth {
		return v, &Error{Place: v.Place, Problem: "with its aliases written out, the file has more than 200,000 values or 32 levels; use fewer aliases"}
	}
	switch n := n.(type) {
	case *ast.AnchorNode:
		r.anchors[n.Name.GetToken().Value] = n.Value
		return r.convert(n.Value, key, depth)
	case *ast.AliasNode:
		target, known := r.anchors[n.Value.GetToken().Value]
		if !known {
			return v, v.errorf("the alias %s has no anchor before it", n)
		}
		return r.convert(target, key, depth+1)
	case *ast.TagNode:
		return r.convert(n.Value, key, depth+1)
	case *ast.SequenceNode:
		v.form = list
		for i, child := range n.Values {
			item, err := r.convert(child, join(key, strconv.Itoa(i)), depth+1)
			if err != nil {
				return v, err
			}
			v.items = append(v.items, item)
		}
	case *ast.MappingNode:
		return r.convertMapping(v, n.Values, depth)
	case *ast.MappingValueNode:
		return r.convertMapping(v, []*ast.MappingValueNode{n}, depth)
	case *ast.LiteralNode:
		v.text = strings.TrimSpace(n.Value.Value)
	case *ast.NullNode:
	default:
		v.text = strings.TrimSpace(n.GetToken().Value)
	}
	return v, nil
}

func (r *reader) convertMapping(v value, pairs []*ast.MappingValueNode, depth int) (value, error) {
	v.form = mapping
	var merged []value
	for _, pair := range pairs {
		name := strings.TrimSpace(pair.Key.GetToken().Value)
		key := join(v.key, name)
		if pair.Key.IsMergeKey() {
			key = v.key
		}
		item, err := r.convert(pair.Value, key, depth+1)
		if err != nil {
			return v, err
		}
		item.Place = r.place(pair.Key.GetToken())
		if pair.Key.IsMergeKey() {
			merged = append(merged, item.asList()...)
		} else {
			v.names, v.items = append(v.names, name), append(v.items, item)
		}
	}
	for _, source := range merged {
		for i, name := range source.names {
			if !slices.Contains(v.names, name) {
				v.names, v.items = append(v.names, name), append(v.items, source.items[i])
			}
		}
	}
	return v, nil
}

func join(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + "." + name
}

// parseFlag reads the value of a command-line flag, or of a default.
func parseFlag(origin, key, text string) (value, error) {
	if trimmed := strings.TrimSpace(text); trimmed == "" || !strings.ContainsAny(trimmed[:1], `[{"'`) {
		return value{Place: Place{File: origin}, key: key, text: trimmed}, nil
	}
	return (&reader{file: origin, flag: true}).parse(text, key)
}
