package scenario

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
)

const maxDataBytes = 512 << 20

// files remembers what has been read, as every point of a sweep names the same files.
type files struct {
	parsed sync.Map
	// digests has the hash of each file's text as a key.
	digests sync.Map
}

type fileKey struct {
	path string
	as   reflect.Type
}

// embeddedName returns the built-in file that a value stands for, if any.
func (v value) embeddedName() (string, bool) {
	if slices.Contains(presets, v.word()) {
		return "hardware/" + v.word() + ".yaml", true
	}
	return "hardware/five-regions.csv", v.text == "five-regions"
}

func (v value) path() string {
	if filepath.IsAbs(v.text) {
		return v.text
	}
	return filepath.Join(v.dir, v.text)
}

// load reads and parses the file that v names.
func load[T any](f *files, v value, parse func(file, text string) (T, error)) (parsed T, err error) {
	if v.form != scalar || v.text == "" {
		return parsed, v.wants("the name of a file")
	}
	key := fileKey{v.path(), reflect.TypeFor[T]()}
	if cached, ok := f.parsed.Load(key); ok {
		return cached.(T), nil
	}
	var text string
	if name, ok := v.embeddedName(); ok {
		data, _ := embedded.ReadFile(name) // it is embedded
		text = string(data)
	} else if text, err = readText(key.path, maxDataBytes); errors.Is(err, fs.ErrNotExist) && v.key == "hardware" {
		return parsed, v.wants(strings.Join(presets, ", ") + ", or the path of a hardware file")
	} else if errors.Is(err, fs.ErrNotExist) {
		return parsed, v.errorf("there is no file %s; a path in a scenario is relative to the scenario's file", key.path)
	} else if err != nil {
		return parsed, v.errorf("%v", err)
	}
	if parsed, err = parse(key.path, text); err == nil {
		f.parsed.Store(key, parsed)
		f.digests.Store(fmt.Sprintf("%x", sha256.Sum256([]byte(text))), nil)
	}
	return parsed, err
}

// mapFiles returns v with the names of files rewritten. Key is the path to v.
func (v value) mapFiles(key string, rewrite func(value) string) value {
	v = v.mapItems(func(i int, item value) value {
		if v.form == mapping {
			return item.mapFiles(key+"."+normalize(v.names[i]), rewrite)
		}
		return item.mapFiles(key, rewrite)
	})
	namesFile := slices.ContainsFunc([]string{"hardware", "network.rtt", "workload.trace", "workload.ycsb"}, func(name string) bool {
		return strings.HasSuffix("."+key, "."+name)
	})
	if _, builtin := v.embeddedName(); v.form == scalar && namesFile && !builtin {
		v.text = rewrite(v)
	}
	return v
}

// Fingerprint is the same for scenarios with the same settings and the same data in their files.
// Call it once every point has been resolved.
func (s *Scenario) Fingerprint() string {
	var parts []string
	for name, e := range s.document.entries {
		parts = append(parts, name+"="+e.mapFiles(name, func(v value) string { return filepath.Base(v.text) }).String())
	}
	for digest := range s.files.digests.Range {
		parts = append(parts, digest.(string))
	}
	slices.Sort(parts)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\n"))))
}

func (v value) absolutePath() string {
	if absolute, err := filepath.Abs(v.path()); err == nil {
		return absolute
	}
	return v.path()
}
