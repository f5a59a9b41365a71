package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	resultsFile = "results.json"
	// journalFile exists while a run is under way: the Set without trials, then a line a trial.
	journalFile = "journal.jsonl"
	lockFile    = ".lock"
)

// ownFiles are those whose presence marks a folder as taken.
var ownFiles = []string{resultsFile, journalFile, "runs.csv", "bench.txt", "report.html", "plots", "best.yaml", "hardware.yaml", "explain.svg", "failures"}

// Folder is a result folder that this process has to itself. A kill at any moment leaves each of
// its files whole, and the journal short of at most its last line.
type Folder struct {
	Dir     string
	lock    *flock.Flock
	journal *os.File
	// made says that the folder did not exist before.
	made bool
}

// Create opens a folder that holds no results yet. Without dir, it makes one under results/.
func Create(dir, name string) (*Folder, error) {
	unnamed := dir == ""
	if unnamed {
		if err := os.MkdirAll("results", 0o777); err != nil {
			return nil, err
		}
		base := filepath.Join("results", time.Now().Format("20060102-150405-")+FileName(name))
		dir = base
		for n := 2; errors.Is(os.Mkdir(dir, 0o777), fs.ErrExist); n++ {
			dir = fmt.Sprintf("%s-%d", base, n)
		}
	}
	f, err := Reopen(dir)
	if err != nil {
		return nil, err
	}
	f.made = f.made || unnamed
	for _, file := range ownFiles {
		if _, err := os.Lstat(filepath.Join(dir, file)); err == nil {
			return nil, errors.Join(fmt.Errorf("%s already has %s, and results are never overwritten; choose another --out, or finish a run with --resume", dir, file), f.Close())
		}
	}
	return f, nil
}

// Reopen opens a folder whatever it holds.
func Reopen(dir string) (*Folder, error) {
	_, absent := os.Stat(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir, lock: flock.New(filepath.Join(dir, lockFile)), made: absent != nil}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another run is writing to %s; wait for it, or choose another --out", dir)
	}
	return f, nil
}

// Close gives the folder up, and removes a new one if nothing was written.
func (f *Folder) Close() error {
	err := f.lock.Close()
	if f.journal != nil {
		err = errors.Join(err, f.journal.Close())
	}
	_ = os.Remove(f.lock.Path()) // a lock that is left over does no harm
	if f.made {
		_ = os.Remove(f.Dir) // it fails unless the folder is empty
	}
	return err
}

// Write replaces a file of the folder in one step.
func (f *Folder) Write(name string, write func(io.Writer) error) error {
	return f.replace(name, false, write)
}

// WriteText is Write for a string.
func (f *Folder) WriteText(name, text string) error {
	return f.Write(name, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// replace syncs the files that cannot be made again from others.
func (f *Folder) replace(name string, sync bool, write func(io.Writer) error) error {
	path := filepath.Join(f.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = errors.Join(write(buffered), buffered.Flush()); err == nil && sync {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

type journalLine struct {
	Scenario int `json:"scenario"`
	Trial
}

// Begin starts the journal with what set holds so far.
func (f *Folder) Begin(set *Set) (err error) {
	if err := f.replace(journalFile, true, func(w io.Writer) error { return json.NewEncoder(w).Encode(set) }); err != nil {
		return err
	}
	f.journal, err = os.OpenFile(filepath.Join(f.Dir, journalFile), os.O_WRONLY|os.O_APPEND, 0)
	return err
}

// Record adds a finished trial to the journal.
func (f *Folder) Record(scenario int, t Trial) error {
	return json.NewEncoder(f.journal).Encode(journalLine{scenario, t})
}

// Save writes results.json, runs.csv and bench.txt, which take the journal's place.
func (f *Folder) Save(set *Set) error {
	err := errors.Join(
		f.replace(resultsFile, true, func(w io.Writer) error { return json.NewEncoder(w).Encode(set) }),
		f.Write("runs.csv", set.WriteCSV), f.Write("bench.txt", set.WriteBench))
	if err != nil || f.journal == nil {
		return err
	}
	return f.Abandon()
}

// Abandon removes the journal.
func (f *Folder) Abandon() (err error) {
	err, f.journal = f.journal.Close(), nil
	return errors.Join(err, os.Remove(filepath.Join(f.Dir, journalFile)))
}
