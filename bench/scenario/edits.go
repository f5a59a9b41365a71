package scenario

import (
	"slices"
	"strconv"
	"strings"
)

// A value is never changed. These return edited copies.

// patched returns v with the part at a dotted path replaced.
func (v value) patched(path string, with value) (value, error) {
	if path == "" {
		return with, nil
	}
	at, rest := -1, ""
	switch v.form {
	case list:
		head, tail, _ := strings.Cut(path, ".")
		index, err := strconv.Atoi(head)
		if err != nil || index < 0 || index >= len(v.items) {
			return v, with.errorf("%s has %d items, counted from 0; there is none called %s", v.key, len(v.items), head)
		}
		at, rest = index, tail
	case mapping:
		for i, name := range v.names {
			if tail, ok := strings.CutPrefix(normalize(path)+".", normalize(name)+"."); ok {
				at, rest = i, strings.TrimSuffix(tail, ".")
			}
		}
	case scalar:
		if v.text != "" {
			return v, with.errorf("%s is a single value and has no part called %s", v.key, path)
		}
		v.form, v.Place = mapping, with.Place
	}
	v.items = slices.Clone(v.items)
	if at < 0 {
		v.names, v.items = append(slices.Clone(v.names), path), append(v.items, with)
		return v, nil
	}
	var err error
	v.items[at], err = v.items[at].patched(rest, with)
	return v, err
}

// mapItems returns v with each item replaced.
func (v value) mapItems(replace func(i int, item value) value) value {
	v.items = slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i] = replace(i, item)
	}
	return v
}

// mapNamed returns v with the item of that name replaced, if it is a mapping that has one.
func (v value) mapNamed(name string, replace func(item value) value) value {
	return v.mapItems(func(i int, item value) value {
		if v.form == mapping && normalize(v.names[i]) == name {
			return replace(item)
		}
		return item
	})
}

// without returns a mapping of dotted keys, less one and its rivals.
func (v value) without(key string) value {
	names, items := v.names, v.items
	v.names, v.items = nil, nil
	for i, name := range names {
		if name != key && !slices.Contains(rivals[key], name) {
			v.names, v.items = append(v.names, name), append(v.items, items[i])
		}
	}
	return v
}
