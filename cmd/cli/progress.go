package cli

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress draws a bar on a terminal, and a line now and then in a log. Add is safe for
// concurrent use.
func (s *session) progress(total int, what string) (add func(int), finish func()) {
	if file, ok := s.Err.(*os.File); ok && term.IsTerminal(int(file.Fd())) && total > 0 {
		bar := progressbar.NewOptions(total, progressbar.OptionSetWriter(s.Err), progressbar.OptionSetDescription(what),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		return func(n int) { _ = bar.Add(n) }, func() { _ = bar.Clear() }
	}
	const logEvery = 15 * time.Second
	var mu sync.Mutex
	done, last := 0, time.Now()
	return func(n int) {
		mu.Lock()
		defer mu.Unlock()
		if done += n; time.Since(last) >= logEvery {
			last = time.Now()
			s.say("%d of %d %s", done, total, what)
		}
	}, func() {}
}
