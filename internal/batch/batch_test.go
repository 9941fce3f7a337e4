package batch_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/internal/batch"
)

var limits = batch.Limits{Size: 3, Waiting: 2, Patience: time.Second}

// A store doubles numbers. Each call lasts until the test ends it, whatever its deadline.
type store struct {
	*batch.Batcher[int, int]
	mu    sync.Mutex
	calls [][]int
	end   chan error
}

type result struct {
	answer int
	err    error
}

func newStore(limits batch.Limits) *store {
	s := &store{end: make(chan error)}
	s.Batcher = batch.New(limits, func(_ context.Context, questions []int) (answers []int, err error) {
		s.mu.Lock()
		s.calls = append(s.calls, questions)
		s.mu.Unlock()
		for _, question := range questions {
			answers = append(answers, 2*question)
		}
		return answers, <-s.end
	})
	return s
}

// ask returns once the caller has joined a batch or been refused.
func (s *store) ask(question int) <-chan result {
	answered := make(chan result, 1)
	go func() {
		answer, err := s.Do(question)
		answered <- result{answer, err}
	}()
	synctest.Wait()
	return answered
}

func TestThoseWhoArriveDuringACallShareTheNextAndWaitForNoTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := newStore(limits), time.Now()
		var callers []<-chan result
		for question := range 7 {
			callers = append(callers, s.ask(question))
		}
		assert.Equal(t, result{err: batch.ErrBusy}, <-s.ask(7))

		close(s.end)
		for question, caller := range callers {
			assert.Equal(t, result{answer: 2 * question}, <-caller)
		}
		assert.Equal(t, [][]int{{0}, {1, 2, 3}, {4, 5, 6}}, s.calls)
		assert.Zero(t, time.Since(began))
	})
}

func TestFullBatchesGoSideBySideUntilTheStoreIsSlow(t *testing.T) {
	for took, want := range map[time.Duration][][]int{
		limits.Patience / 4: {{0}, {1, 2}, {3, 4}},
		limits.Patience / 2: {{0}, {1, 2}},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newStore(batch.Limits{Size: 2, Abreast: 1, Waiting: 4, Patience: limits.Patience})
			defer close(s.end)
			for question := range 5 {
				s.ask(question)
			}
			assert.Equal(t, [][]int{{0}, {1, 2}}, s.calls)
			time.Sleep(took)
			s.end <- nil
			synctest.Wait()
			assert.Equal(t, want, s.calls)
		})
	}
}

func TestAFailureReachesItsOwnBatchOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, down := newStore(limits), errors.New("down")
		first, second := s.ask(1), s.ask(2)
		s.end <- down
		s.end <- nil
		assert.Equal(t, result{err: down}, <-first)
		assert.Equal(t, result{answer: 4}, <-second)
	})
}

func TestAHungCallKeepsNobodyPastTheirPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := newStore(limits), time.Now()
		served, waiting := s.ask(1), s.ask(2)
		time.Sleep(limits.Patience * 3 / 4)
		newcomer := s.ask(3)

		assert.Equal(t, result{err: batch.ErrLate}, <-served)
		assert.Equal(t, result{err: batch.ErrLate}, <-waiting)
		assert.Equal(t, limits.Patience, time.Since(began))

		close(s.end)
		assert.Equal(t, result{answer: 6}, <-newcomer, "a newcomer does not inherit an old batch's deadline")
		assert.Equal(t, [][]int{{1}, {3}}, s.calls, "nothing is asked for callers who have left")
	})
}

func TestABatchWithTooLittleTimeLeftIsNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(limits)
		served, waiting := s.ask(1), s.ask(2)
		time.Sleep(limits.Patience * 2 / 3)
		close(s.end)
		assert.Equal(t, result{answer: 2}, <-served)
		assert.Equal(t, result{err: batch.ErrLate}, <-waiting)
		assert.Equal(t, [][]int{{1}}, s.calls)
	})
}
